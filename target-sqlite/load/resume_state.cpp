#include "target-sqlite/load/resume_state.h"

#include <algorithm>
#include <filesystem>

#include "common/text.h"
#include "target-sqlite/ledger/checkpoints.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/ledger/states.h"
#include "target-sqlite/schema/directory.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

// Tells which bookmarks a run could go on from without leaving a gap.
class BookmarkCheck {
 public:
  BookmarkCheck(Database& db, const Settings& settings, const StoredState& state)
      : checkpoints_(db, settings.state_id), hinted_(state.HasHints()) {
    TableDirectory directory(db, settings);
    for (const TableEntry& entry : AllTables(db)) {
      const StreamSettings chosen = settings.For(entry.stream);
      if (directory.IsIntact(entry) && !directory.HasLostColumn(entry) &&
          chosen.load_method != LoadMethod::kOverwrite &&
          SameName(chosen.table.value_or(entry.name), entry.name)) {
        continuable_.insert(singer::Lower(entry.name));
        continuable_streams_.insert(entry.stream);
      } else if (entry.state_id == settings.state_id) {
        broken_streams_.insert(entry.stream);
      }
    }
  }

  [[nodiscard]] bool Holds(const std::string& id, const std::string& bookmark) const {
    const auto checkpoint = singer::ParseInteger(MemberText(bookmark, "checkpoint"));
    if (!checkpoint || !hinted_) {
      return !broken_streams_.contains(id) || continuable_streams_.contains(id);
    }
    const auto load = singer::ParseInteger(MemberText(bookmark, "load"));
    const std::vector<Progress> tables = checkpoints_.Of(id);
    return !tables.empty() && std::ranges::all_of(tables, [&](const Progress& progress) {
      return continuable_.contains(singer::Lower(progress.table)) && !progress.lacks_keys &&
             progress.Reaches(*checkpoint, load);
    });
  }

 private:
  Checkpoints checkpoints_;
  bool hinted_;
  std::set<std::string> continuable_;
  std::set<std::string> continuable_streams_;
  std::set<std::string> broken_streams_;
};

}  // namespace

std::string ResumeState(const Settings& settings) {
  if (!std::filesystem::exists(settings.database)) return "{}";
  Database db(settings.database, Access::kRead, settings.busy_timeout);
  const auto state = HasLedger(db) ? FindState(db, settings.state_id) : std::nullopt;
  if (!state) return "{}";

  const BookmarkCheck check(db, settings, *state);
  JsonMembers bookmarks = state->Bookmarks();
  const std::size_t left_out = std::erase_if(
      bookmarks, [&](const auto& each) { return !check.Holds(each.first, each.second); });
  if (left_out == 0 && state->earlier_bookmarks == "{}") return state->value;

  JsonMembers members = SplitObject(state->value);
  std::erase_if(members, [](const auto& member) { return member.first == "bookmarks"; });
  members.emplace(members.begin(), "bookmarks", JoinObject(bookmarks));
  return JoinObject(members);
}

}  // namespace target
