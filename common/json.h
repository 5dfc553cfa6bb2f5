#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/json_fwd.h"

namespace singer {

// What becomes of two members of one object that have the same name.
enum class Repeats { kLastCounts, kRefused };

// Parses a document that a person may have saved: a BOM and comments are allowed. Throws
// SettingsError naming `origin` and the position, and never quoting the text, which may be secret.
// An object of thousands of members needs nlohmann::json, since Json finds a member by searching.
template <typename Document = Json>
[[nodiscard]] Document ParseJson(std::string_view text, std::string_view origin,
                                 Repeats repeats = Repeats::kLastCounts);

// One line, or indented if `indent` is not negative. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string Dump(const Json& value, int indent = -1);

// The member, or null if it is absent or `object` is not an object.
[[nodiscard]] const Json& Member(const Json& object, std::string_view name);

// A string's own text, nothing for null, and the JSON text of anything else.
[[nodiscard]] std::string TextOf(const Json& value);

// Of each item. Anything but an array stands for a list of one, and null for none.
[[nodiscard]] std::vector<std::string> TextsOf(const Json& list);

template <typename Value>
[[nodiscard]] Json OrNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace singer
