#include "target-sqlite/decode/json_values.h"

#include <fmt/core.h>

#include "common/errors.h"
#include "common/text.h"
#include "target-sqlite/decode/json_text.h"

namespace target {
namespace {

constexpr int kMaxNesting = 500;

// Strings are spelled anew because SQLite's JSON paths do not match a name with \u escapes.
void AppendCompact(ondemand::value value, int depth, std::string& out) {
  if (depth > kMaxNesting) {
    throw singer::Error(
        fmt::format("A value is nested deeper than the limit of {} levels", kMaxNesting));
  }
  const std::string_view token = TokenOf(value);
  const auto close = [&](char bracket) {
    if (out.back() == ',') out.pop_back();
    out += bracket;
  };
  if (token[0] == '{') {
    out += '{';
    for (auto next : value.get_object()) {
      ondemand::field& member = InPlace(next);
      AppendJsonString(member.unescaped_key(), out);
      out += ':';
      AppendCompact(member.value(), depth + 1, out);
      out += ',';
    }
    close('}');
  } else if (token[0] == '[') {
    out += '[';
    for (ondemand::value item : value.get_array()) {
      AppendCompact(item, depth + 1, out);
      out += ',';
    }
    close(']');
  } else if (token[0] == '"') {
    if (token.contains('\\')) {
      return AppendJsonString(value.get_string(), out);
    }
    [[maybe_unused]] const ondemand::raw_json_string consumed = value.get_raw_json_string();
    out += token;
  } else if (const Value literal = DecodeLiteral(token, Kind::kText); literal.is_null()) {
    out += "null";
  } else if (literal.type == Value::Type::kReal) {
    out += literal.real > 0 ? "9e999" : "-9e999";
  } else {
    out += token;
  }
}

std::string_view CompactInScratch(ondemand::value value) {
  thread_local std::string scratch;
  scratch.clear();
  AppendCompact(value, 1, scratch);
  return scratch;
}

}  // namespace

[[gnu::noinline]] std::string_view CompactJson(ondemand::value value,
                                               std::pmr::memory_resource& arena) {
  return Keep(CompactInScratch(value), arena);
}

[[gnu::noinline]] std::string_view RawJson(ondemand::value value) {
  const std::string_view token = TokenOf(value);
  CompactInScratch(value);
  if (token[0] != '{' && token[0] != '[') return token;
  return singer::Trim({token.data(), value.current_location().value()});
}

}  // namespace target
