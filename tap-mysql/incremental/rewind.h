#pragma once

#include <string_view>

#include "tap-mysql/read/round.h"
#include "tap-mysql/read/table_sql.h"

// Signs that a source has gone back in time, after which its replication key hides changes.
namespace tap {

// With foreign keys. Adding one changes a table's time of creation, as a restore does.
[[nodiscard]] inline std::size_t IndexCountOf(const Table& table) {
  return table.indexes.size() + table.foreign_keys.size();
}

// Why the table must be read again, to follow "because". Empty if there is no sign.
[[nodiscard]] std::string_view WhyRewound(const Round& round, const Plan& plan,
                                          Connection& connection, const IncrementalBookmark& saved);

// Whether the table was emptied and its ids began again. Notes the oldest rows for the next time.
// `reached` is whether a row has the bookmark's id or a higher one. REQUIRES: the key is an id.
[[nodiscard]] bool IdsBeganAgain(const Plan& plan, const TableSql& table, Connection& connection,
                                 bool reached, IncrementalBookmark& bookmark);

}  // namespace tap
