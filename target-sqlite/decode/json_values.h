#pragma once

#include <simdjson.h>

#include <memory_resource>
#include <string_view>

#include "target-sqlite/decode/scalars.h"

// Reading one value of a simdjson document. Each function consumes its value, checks it, and
// throws simdjson_error or Error if it is not JSON.
namespace target {

namespace ondemand = simdjson::ondemand;

// The member that an object's iterator gives. A copy of it would stall the processor, since it has
// only just been written, and in smaller pieces.
inline ondemand::field& InPlace(simdjson::simdjson_result<ondemand::field>& member) {
  if (member.error() != simdjson::SUCCESS) throw simdjson::simdjson_error(member.error());
  return member.value_unsafe();
}

// The text of a scalar, or the opening bracket.
inline std::string_view TokenOf(ondemand::value& value) {
  std::string_view token = value.raw_json_token();
  while (token.size() > 1 && static_cast<unsigned char>(token.back()) <= ' ') {
    token.remove_suffix(1);
  }
  return token;
}

// An object or an array as compact JSON that SQLite's functions read, with every digit kept.
[[nodiscard]] std::string_view CompactJson(ondemand::value value, std::pmr::memory_resource& arena);

// The value as it is written. REQUIRES: it lies inside an object or an array.
std::string_view RawJson(ondemand::value value);

// The result points into the document's text or into `arena`.
simdjson_really_inline Value DecodeValue(ondemand::value& value, Kind kind,
                                         std::pmr::memory_resource& arena) {
  const std::string_view token = TokenOf(value);
  if (token[0] == '{' || token[0] == '[') return Value::Text(CompactJson(value, arena));
  if (token[0] != '"') return DecodeLiteral(token, kind);
  std::string_view text = token.substr(1, token.size() - 2);
  if (!text.contains('\\')) {
    [[maybe_unused]] const ondemand::raw_json_string consumed = value.get_raw_json_string();
  } else {
    text = Keep(value.get_string(), arena);
  }
  return kind == Kind::kText ? Value::Text(text) : DecodeString(text, kind, arena);
}

}  // namespace target
