#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "common/json_fwd.h"

namespace singer {

// What becomes of two members of one object that have the same name.
enum class Repeats { kLastCounts, kRefused };

// Parses a document that a person may have saved: a BOM and comments are allowed. Throws
// SettingsError naming `origin` and the position, and never quoting the text, which may be secret.
[[nodiscard]] Json ParseJson(std::string_view text, std::string_view origin,
                             Repeats repeats = Repeats::kLastCounts);

// One line, or indented if `indent` is not negative. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string Dump(const Json& value, int indent = -1);

// The member, or null if it is absent or `object` is not an object.
[[nodiscard]] const Json& Member(const Json& object, std::string_view name);

// A string's own text, nothing for null, and the JSON text of anything else.
[[nodiscard]] std::string TextOf(const Json& value);

}  // namespace singer
