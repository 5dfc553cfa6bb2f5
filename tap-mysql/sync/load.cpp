#include "tap-mysql/sync/load.h"

#include "tap-mysql/encode/value.h"

namespace tap {

Load::Load(const Plan& plan, const TableSql& table, Bookmark& bookmark)
    : plan_(plan), table_(table), bookmark_(bookmark) {}

Condition Load::Sent() const { return bookmark_.resume_after.empty() ? kNoRow : "NOT " + Unsent(); }

Condition Load::Unsent() const {
  return bookmark_.resume_after.empty() ? "" : table_.After(bookmark_.resume_after);
}

bool Load::StandAt(Row row) {
  if (!table_.IsPageable()) return false;
  bookmark_.resume_after.clear();
  for (const Column* column : plan_.key) {
    bookmark_.resume_after.push_back(
        KeyValueOf(column->kind, row[plan_.IndexOf(column)]).value_or(""));
  }
  std::optional<Checkpoint>& checkpoint = bookmark_.checkpoint;
  const std::int64_t number = NextCheckpoint(checkpoint);
  checkpoint = {number, checkpoint && checkpoint->load ? checkpoint->load : number};
  return true;
}

void Load::Finish() {
  bookmark_.resume_after.clear();
  bookmark_.checkpoint = {NextCheckpoint(bookmark_.checkpoint), std::nullopt};
}

}  // namespace tap
