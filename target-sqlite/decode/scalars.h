#pragma once

#include <memory_resource>
#include <optional>
#include <string_view>

#include "target-sqlite/decode/stream_schema.h"
#include "target-sqlite/decode/value.h"

namespace target {

// An INTEGER or a REAL where that loses no digit, and otherwise `token` itself. Nothing if
// `token` is not a JSON number.
[[nodiscard]] std::optional<Value> DecodeNumber(std::string_view token, Kind kind);

// A number, true, false, null, NaN or an infinity. Throws Error for any other token.
[[nodiscard]] Value DecodeLiteral(std::string_view token, Kind kind);

// The content of a string. One that is not what `kind` promises stays text.
[[nodiscard]] Value DecodeString(std::string_view text, Kind kind,
                                 std::pmr::memory_resource& arena);

// A copy that lives as long as `arena`.
[[nodiscard]] std::string_view Keep(std::string_view text, std::pmr::memory_resource& arena);

}  // namespace target
