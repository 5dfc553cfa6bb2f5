#pragma once

#include <string>
#include <vector>

#include "tap-mysql/catalog/table.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {

// The tables and views of `databases`, or of all but the system's if there are none, sorted by
// name. Only the names and kinds are filled in. One query, which opens no table.
[[nodiscard]] std::vector<Table> ListTables(Connection& connection,
                                            const std::vector<std::string>& databases);

// Fills in sizes, columns, indexes and foreign keys with at most five queries. A table that has
// vanished is asked for a few times more. It is left without columns, as is a broken view.
void DescribeTables(Connection& connection, const std::vector<Table*>& tables);

// What to say of a table that is left without columns.
inline constexpr std::string_view kNoColumns =
    "it has no column that the user may read. It may be a broken view, or have been dropped.";

}  // namespace tap
