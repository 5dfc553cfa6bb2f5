#pragma once

#include <string>
#include <vector>

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/sync/bookmark.h"
#include "tap-mysql/sync/table_sql.h"

namespace tap {

// Asks the server about a table's replication keys. The arguments must outlive it.
class KeyFinder {
 public:
  KeyFinder(Connection& connection, const Plan& plan, const TableSql& table)
      : connection_(connection), plan_(plan), table_(table), key_(plan) {}

  // The largest keys in [from, through], in descending order.
  [[nodiscard]] std::vector<std::string> Newest(std::size_t count, const KeyValue& from,
                                                const KeyValue& through);

  // Whether a table whose key is an id was emptied and its ids began again. Notes the oldest rows
  // in the bookmark for the next time.
  [[nodiscard]] bool NoteOldestRows(Bookmark& bookmark);

  // Whether the server will give out `id` again.
  [[nodiscard]] bool WillReuse(const std::string& id);

 private:
  Connection& connection_;
  const Plan& plan_;
  const TableSql& table_;
  KeySql key_;
};

// The first column of each row of a query.
[[nodiscard]] std::vector<std::string> QueryKeys(Connection& connection, const std::string& sql,
                                                 ColumnKind kind);

}  // namespace tap
