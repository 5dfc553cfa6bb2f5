#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tap-mysql/mysql/cell.h"

// A value of a key is held as text, so that no digit is lost: a number's digits, a time as
// 2024-03-05T10:20:30+00:00, bytes as hex. Times order as their texts do. Other keys are compared
// by the server alone, which knows their collation.
namespace tap {

using KeyValue = std::optional<std::string>;

// From a bookmark or a bound as another program or a person wrote it. Nothing if it is no value of
// that kind.
[[nodiscard]] KeyValue ParseKeyValue(ColumnKind kind, std::string_view written);

// REQUIRES: `value` came from ParseKeyValue or from a row.
[[nodiscard]] std::string KeyLiteral(ColumnKind kind, const std::string& value);

}  // namespace tap
