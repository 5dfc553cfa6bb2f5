#include "target-sqlite/decode/state_decoder.h"

#include "common/errors.h"
#include "common/json.h"
#include "target-sqlite/decode/json_text.h"

namespace target {
namespace {

KeyPart DecodeKeyPart(ondemand::object given, const KeyKinds& kinds, Backing& backing) {
  KeyPart part;
  part.id = std::string_view(given["id"]);
  const auto key = kinds.find(part.id);
  if (key == kinds.end() || key->second.empty()) return part;  // A mapper dropped the stream.
  const std::size_t width = key->second.size();
  given.reset().value();
  for (ondemand::field member : given) {
    const std::string_view name = member.unescaped_key();
    const std::string_view token = TokenOf(member.value());
    if (name == "last") part.last = token == "true";
    if (name == "bounded") part.bounded = token == "true";
    if (token != "[") continue;
    if (name == "runs") {
      for (const std::int64_t end : member.value().get_array()) part.spans.push_back(end);
    } else if (name == "values") {
      for (ondemand::value item : member.value().get_array()) {
        const Kind kind = key->second[part.values.size() % width];
        part.values.push_back(DecodeValue(item, kind, backing.arena));
      }
    }
  }
  if (part.spans.size() % 2 != 0 || part.values.size() % width != 0) {
    throw singer::Error("The key list of " + part.id + " ends inside a key");
  }
  return part;
}

}  // namespace

State DecodeState(std::string_view value) {
  State state;
  if (value != "null") state.value = value;
  if (const std::string hints = MemberText(value, "x-sync"); hints.starts_with('{')) {
    state.hints = protocol::ParseRunHints(singer::ParseJson(hints, "The state's x-sync"));
    for (auto& bookmark : SplitObject(MemberText(value, "bookmarks"))) {
      state.bookmarks.insert(std::move(bookmark));
    }
  }
  return state;
}

std::vector<DigestPart> DecodeDigestParts(ondemand::object hints) {
  std::vector<DigestPart> parts;
  ondemand::array list;
  if (hints["digests"].get(list) != simdjson::SUCCESS) return parts;
  for (ondemand::object given : list) {
    DigestPart& part = parts.emplace_back();
    for (ondemand::field member : given) {
      const std::string_view name = member.unescaped_key();
      if (name == "id") part.id = std::string_view(member.value());
      if (name == "tag") part.tag = std::string_view(member.value());
      if (name == "placement") part.placement = member.value().get_uint64_in_string().value();
      if (name == "value") part.text = RawJson(member.value());
    }
  }
  return parts;
}

std::vector<KeyPart> DecodeKeyParts(ondemand::object hints, const KeyKinds& kinds,
                                    const std::shared_ptr<Backing>& backing) {
  std::vector<KeyPart> parts;
  for (ondemand::field member : hints) {
    if (member.key() != "keys" || TokenOf(member.value()) != "[") continue;
    for (ondemand::object part : member.value().get_array()) {
      parts.push_back(DecodeKeyPart(part, kinds, *backing));
      parts.back().backing = backing;
    }
  }
  return parts;
}

}  // namespace target
