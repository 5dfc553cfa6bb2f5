#pragma once

#include <memory_resource>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "target-sqlite/decode/value.h"

// Taking JSON objects apart and putting them together as text, so that no number loses a digit.
namespace target {

// Names with the JSON text of their values, in written order.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;

// Nothing unless `json` is an object.
[[nodiscard]] JsonMembers SplitObject(std::string_view json);
[[nodiscard]] std::string JoinObject(const JsonMembers& members);

// The JSON text of one member, or nothing.
[[nodiscard]] std::string MemberText(std::string_view json, std::string_view name);

// Whether a state is one of tap-mysql, with hints.
[[nodiscard]] inline bool HasHints(std::string_view state) {
  return MemberText(state, "x-sync").starts_with('{');
}

// The object with one member's JSON text replaced, or added as the first.
[[nodiscard]] std::string WithMember(std::string_view json, const std::string& name,
                                     std::string text);

// One member as SQLite should store it, kept in `arena`. Null if there is none.
[[nodiscard]] Value MemberValue(std::string_view json, std::string_view name,
                                std::pmr::memory_resource& arena);

void AppendJsonString(std::string_view text, std::string& out);

}  // namespace target
