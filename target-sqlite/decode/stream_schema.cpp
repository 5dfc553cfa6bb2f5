#include "target-sqlite/decode/stream_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/errors.h"
#include "common/json.h"
#include "common/text.h"

namespace target {
namespace {

using singer::Json;
using singer::Member;
using singer::TextOf;
using singer::TextsOf;

// Building an ordered object takes quadratic time, so absurd schemas are refused before it.
constexpr std::ptrdiff_t kMaxSchemaObjects = 50'000;

// What a property's schema allows, over all of its branches.
struct Allowed {
  std::set<std::string> types;
  std::string format;
  std::string encoding;
  const Json* members = nullptr;

  void Collect(const Json& schema) {
    for (const Json& type : Member(schema, "type")) {
      const std::string name = singer::Lower(TextOf(type));
      if (name == "null" || name.empty()) continue;
      types.insert(name == "object" || name == "array" ? "string" : name);
    }
    if (format.empty()) format = TextOf(Member(schema, "format"));
    if (encoding.empty()) encoding = singer::Lower(TextOf(Member(schema, "contentEncoding")));
    if (Member(schema, "properties").is_object()) members = &schema["properties"];
    for (const char* keyword : {"anyOf", "oneOf", "allOf"}) {
      for (const Json& branch : Member(schema, keyword)) Collect(branch);
    }
  }
};

Kind ChooseKind(Allowed allowed, std::string_view source_type) {
  if (allowed.format == "singer.decimal") return Kind::kText;
  if (allowed.types.contains("number")) allowed.types.erase("integer");
  if (allowed.types.size() != 1) return Kind::kAny;
  const std::string& type = *allowed.types.begin();
  if (type == "integer" || type == "boolean") return Kind::kInteger;
  if (type == "number") {
    if (source_type.starts_with("decimal")) return Kind::kDecimal;
    const bool binary = source_type.starts_with("float") || source_type.starts_with("double");
    return binary ? Kind::kDouble : Kind::kNumber;
  }
  if (type != "string") return Kind::kAny;
  if (allowed.encoding == "base16" || allowed.encoding == "hex") return Kind::kHex;
  return allowed.encoding == "base64" ? Kind::kBase64 : Kind::kText;
}

Field ParseField(const std::string& name, const Json& schema, const std::string& source_type) {
  Allowed allowed;
  allowed.Collect(schema);
  Field field = {name, ChooseKind(allowed, source_type), allowed.format, source_type};
  if (allowed.members != nullptr) {
    for (const auto& [member, member_schema] : allowed.members->items()) {
      field.members.push_back(ParseField(member, member_schema, ""));
    }
  }
  return field;
}

// A mapper may have given the stream another key than the one that the tap vouches for.
bool KeyCovers(const StreamSchema& schema, const std::vector<std::string>& fields) {
  return !fields.empty() && std::ranges::all_of(fields, [&](const std::string& name) {
    return std::ranges::contains(schema.key, schema.Find(name).value_or(SIZE_MAX));
  });
}

}  // namespace

std::optional<std::size_t> StreamSchema::Find(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return static_cast<std::size_t>(found - fields.begin());
}

std::size_t StreamSchema::Add(Field field) {
  if (fields.size() == kMaxFields) {
    throw singer::Error(fmt::format(
        "There are more fields than the limit of {}. Select fewer in the tap", kMaxFields));
  }
  fields.push_back(std::move(field));
  return fields.size() - 1;
}

StreamSchema ParseSchemaMessage(std::string_view line) {
  if (std::ranges::count(line, '{') > kMaxSchemaObjects) {
    throw singer::Error(fmt::format(
        "The SCHEMA holds more objects than the limit of {}. Select fewer fields in the tap",
        kMaxSchemaObjects));
  }
  const Json message = singer::ParseJson(line, "The SCHEMA");
  const Json& given = Member(message, "schema");
  const Json& hints = Member(given, "x-sync");
  if (!Member(given, "properties").is_object()) {
    throw singer::Error("The SCHEMA's schema has no \"properties\"");
  }
  StreamSchema schema;
  schema.stream = TextOf(Member(message, "stream"));
  if (hints.is_object()) schema.hints = protocol::ParseReadHints(hints);
  for (const auto& [name, property] : given["properties"].items()) {
    schema.Add(ParseField(name, property, TextOf(Member(Member(hints, "types"), name))));
  }
  for (const std::string& name : TextsOf(Member(message, "key_properties"))) {
    const std::size_t position = schema.Find(name) ? *schema.Find(name) : schema.Add({name});
    if (!std::ranges::contains(schema.key, position)) schema.key.push_back(position);
  }
  schema.takes_undeclared_fields = Member(given, "additionalProperties") != false;
  schema.replication_key = TextsOf(Member(message, "bookmark_properties"));
  if (!schema.hints) return schema;
  schema.key_is_caseless = KeyCovers(schema, schema.hints->caseless_key);
  schema.replication_key = schema.hints->replication_key;
  for (const std::string& name : schema.hints->caseless) {
    if (const auto position = schema.Find(name)) schema.fields[*position].caseless = true;
  }
  return schema;
}

}  // namespace target
