#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tap-mysql/catalog/table.h"

namespace tap {

// What to select from information_schema.COLUMNS.
inline constexpr std::string_view kColumnFacts =
    "COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, CHARACTER_SET_NAME, DATETIME_PRECISION, "
    "IS_NULLABLE, EXTRA, COLUMN_DEFAULT, GENERATION_EXPRESSION, COLLATION_NAME, "
    "ORDINAL_POSITION";

// `row` holds the names of the database and the table, and then kColumnFacts.
[[nodiscard]] Column ColumnFrom(const std::vector<std::string>& row);

}  // namespace tap
