#include "target-sqlite/ledger/states.h"

#include <unordered_set>

namespace target {

JsonMembers StoredState::Bookmarks() const {
  JsonMembers bookmarks = SplitObject(MemberText(value, "bookmarks"));
  for (auto& earlier : SplitObject(earlier_bookmarks)) bookmarks.push_back(std::move(earlier));
  return bookmarks;
}

bool StoredState::HasHints() const { return MemberText(value, "x-sync").starts_with('{'); }

std::optional<StoredState> FindState(Database& db, const std::string& state_id) {
  Cursor row = db.Cached("SELECT value, earlier_bookmarks FROM _singer_states WHERE state_id = ?")
                   .Query({state_id});
  if (!row.Next()) return std::nullopt;
  return StoredState{row.Text(0), row.Text(1)};
}

void SaveState(Database& db, const std::string& state_id, const std::string& value) {
  const StoredState state = {value, ""};
  JsonMembers earlier;
  if (const auto last = state.HasHints() ? FindState(db, state_id) : std::nullopt) {
    std::unordered_set<std::string> mentioned;
    for (auto& bookmark : state.Bookmarks()) mentioned.insert(std::move(bookmark.first));
    earlier = last->Bookmarks();
    std::erase_if(earlier, [&](const auto& each) { return mentioned.contains(each.first); });
  }
  db.Cached("INSERT OR REPLACE INTO _singer_states VALUES (?, ?, ?)")
      .Run({state_id, value, JoinObject(earlier)});
}

}  // namespace target
