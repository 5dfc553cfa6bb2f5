#include "target-sqlite/ledger/checkpoints.h"

#include "target-sqlite/sqlite/sql_text.h"

namespace target {

std::vector<Progress> Checkpoints::Of(const std::string& read_id) const {
  std::vector<Progress> found;
  Cursor rows = db_.Cached(
                       "SELECT table_name, checkpoint, load, settled, lacks_keys, plan "
                       "FROM _singer_checkpoints WHERE state_id = ? AND read_id = ?")
                    .Query({state_id_, read_id});
  while (rows.Next()) {
    found.push_back({rows.Text(0), rows.MaybeInteger(1), rows.MaybeInteger(2), rows.MaybeInteger(3),
                     rows.Integer(4) != 0, rows.Text(5)});
  }
  return found;
}

Progress Checkpoints::Of(const std::string& read_id, const std::string& table) const {
  for (const Progress& progress : Of(read_id)) {
    if (SameName(progress.table, table)) return progress;
  }
  return {table};
}

void Checkpoints::Save(const std::string& read_id, const Progress& progress) {
  db_.Cached("INSERT OR REPLACE INTO _singer_checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
      .Run({state_id_, read_id, progress.table, progress.checkpoint, progress.load,
            progress.settled, std::int64_t{progress.lacks_keys}, progress.plan});
}

void Checkpoints::ForgetOthers(const std::string& read_id, std::int64_t checkpoint) {
  db_.Cached(
         "DELETE FROM _singer_checkpoints "
         "WHERE state_id = ? AND read_id = ? AND checkpoint IS NOT ?")
      .Run({state_id_, read_id, checkpoint});
}

}  // namespace target
