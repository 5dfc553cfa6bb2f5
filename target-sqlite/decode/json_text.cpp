#include "target-sqlite/decode/json_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "target-sqlite/decode/json_values.h"

namespace target {
namespace {

// Calls `visit` with each name and value, which live only as long as the call.
template <typename Visit>
void VisitMembers(std::string_view json, Visit visit) {
  if (!json.starts_with('{')) return;
  thread_local ondemand::parser parser;
  const simdjson::padded_string padded(json);
  ondemand::document document = parser.iterate(padded);
  for (ondemand::field member : document.get_object()) {
    const std::string_view name = member.unescaped_key();
    visit(name, member.value());
  }
}

}  // namespace

JsonMembers SplitObject(std::string_view json) {
  JsonMembers members;
  VisitMembers(json, [&](std::string_view name, ondemand::value value) {
    members.emplace_back(name, RawJson(value));
  });
  return members;
}

std::string JoinObject(const JsonMembers& members) {
  std::string json = "{";
  for (const auto& [name, text] : members) {
    if (json.size() > 1) json += ',';
    AppendJsonString(name, json);
    json.append(":").append(text);
  }
  return json + '}';
}

std::string MemberText(std::string_view json, std::string_view name) {
  std::string text;
  VisitMembers(json, [&](std::string_view found, ondemand::value value) {
    if (found == name) text = RawJson(value);
  });
  return text;
}

std::string WithMember(std::string_view json, const std::string& name, std::string text) {
  JsonMembers members = SplitObject(json);
  auto found = std::ranges::find(members, name, &JsonMembers::value_type::first);
  if (found == members.end()) found = members.emplace(members.begin(), name, "");
  found->second = std::move(text);
  return JoinObject(members);
}

Value MemberValue(std::string_view json, std::string_view name, std::pmr::memory_resource& arena) {
  Value result;
  VisitMembers(json, [&](std::string_view found, ondemand::value value) {
    if (found != name) return;
    result = DecodeValue(value, Kind::kAny, arena);
    if (result.type == Value::Type::kText || result.type == Value::Type::kDigits) {
      result = Value::Text(Keep(result.bytes(), arena));
    }
  });
  return result;
}

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  while (true) {
    const auto* const special = std::ranges::find_if(
        text, [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; });
    out += std::string_view(text.begin(), special);
    if (special == text.end()) break;
    if (*special == '"' || *special == '\\') {
      out.append({'\\', *special});
    } else {
      out += *special == '\n' ? "\\n" : fmt::format("\\u{:04x}", static_cast<int>(*special));
    }
    text = {special + 1, text.end()};
  }
  out += '"';
}

}  // namespace target
