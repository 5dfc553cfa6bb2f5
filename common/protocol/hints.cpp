#include "common/protocol/hints.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.h"
#include "common/json.h"
#include "common/text.h"

namespace protocol {

// An unknown name reads as the first.
NLOHMANN_JSON_SERIALIZE_ENUM(Covers, {{Covers::kChanges, nullptr},
                                      {Covers::kRange, "range"},
                                      {Covers::kAll, "all"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Outcome, {{Outcome::kPartial, "partial"},
                                       {Outcome::kDone, "done"},
                                       {Outcome::kFailed, "failed"},
                                       {Outcome::kSkipped, "skipped"},
                                       {Outcome::kUnselected, "unselected"},
                                       {Outcome::kGone, "gone"}})
NLOHMANN_JSON_SERIALIZE_ENUM(RunStatus, {{RunStatus::kOpen, "open"},
                                         {RunStatus::kComplete, "complete"},
                                         {RunStatus::kFailed, "failed"}})

namespace {

using singer::Json;
using singer::Member;
using singer::OrNull;
using singer::TextOf;
using singer::TextsOf;

constexpr std::pair<const char*, std::string ReadHints::*> kTexts[] = {
    {"id", &ReadHints::id}, {"source", &ReadHints::source}, {"plan", &ReadHints::plan}};

constexpr std::pair<const char*, std::vector<std::string> ReadHints::*> kLists[] = {
    {"replication_key", &ReadHints::replication_key},
    {"identifiers", &ReadHints::identifiers},
    {"caseless", &ReadHints::caseless},
    {"caseless_key", &ReadHints::caseless_key},
    {"withheld", &ReadHints::withheld},
    {"departed", &ReadHints::departed}};

Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json BlocksAsJson(const Blocks& blocks) {
  Json written = {
      {"columns", blocks.columns}, {"by_digits", blocks.by_digits}, {"hashed", blocks.hashed}};
  if (blocks.compared.empty()) return written;
  written["compared"] = blocks.compared;
  written["shift"] = blocks.shift;
  written["changed"] = blocks.changed;
  return written;
}

Blocks ParseBlocks(const Json& given) {
  Blocks blocks = {TextsOf(Member(given, "columns")), TextsOf(Member(given, "by_digits")),
                   Member(given, "hashed") == true, TextOf(Member(given, "compared"))};
  if (blocks.compared.empty()) return blocks;
  const Json& shift = Member(given, "shift");
  const Json& changed = Member(given, "changed");
  if (!shift.is_number_unsigned() || shift > 63 || !changed.is_array() ||
      !std::ranges::all_of(changed, &Json::is_number_unsigned) ||
      !std::is_sorted(changed.begin(), changed.end())) {
    throw singer::Error("The SCHEMA's list of changed blocks is damaged");
  }
  shift.get_to(blocks.shift);
  changed.get_to(blocks.changed);
  return blocks;
}

}  // namespace

std::vector<NumberSpan> SpansOf(std::span<const std::uint64_t> blocks, unsigned shift) {
  std::vector<NumberSpan> spans;
  for (const std::uint64_t block : blocks) {
    const std::uint64_t first = block << shift;
    if (spans.empty() || spans.back().last + 1 != first || spans.back().last == INT64_MAX) {
      spans.push_back({first, first});
    }
    spans.back().last = first + ((std::uint64_t{1} << shift) - 1);
  }
  return spans;
}

std::string NameOf(Outcome outcome) { return Json(outcome); }

Json ToJson(const ReadHints& hints) {
  Json written = Json::object();
  written.get_ref<Json::object_t&>().reserve(20);  // Growing would copy every member.
  for (const auto& [name, text] : kTexts) written[name] = hints.*text;
  for (const auto& [name, list] : kLists) {
    if (!(hints.*list).empty()) written[name] = hints.*list;
  }
  written["types"] = hints.types;
  Json& indexes = written["indexes"] = Json::array();
  for (const Index& index : hints.indexes) {
    indexes.push_back({{"name", index.name}, {"columns", index.columns}});
  }
  Json& foreign_keys = written["foreign_keys"] = Json::array();
  for (const ForeignKey& key : hints.foreign_keys) {
    foreign_keys.push_back(
        {{"columns", key.columns}, {"stream", key.stream}, {"references", key.references}});
  }
  if (hints.continues_from) written["continues_from"] = hints.continues_from->number;
  if (hints.continues_from && hints.continues_from->load) {
    written["load"] = *hints.continues_from->load;
  }
  if (hints.tombstones) written["tombstones"] = true;
  if (hints.blocks) written["blocks"] = BlocksAsJson(*hints.blocks);
  if (hints.covers == Covers::kChanges) return written;
  written["covers"] = hints.covers;
  written["prune"] = hints.prune;
  const std::optional<std::int64_t> number = singer::ParseInteger(hints.from);
  if (!hints.from.empty()) written["from"] = number ? Json(*number) : Json(hints.from);
  return written;
}

ReadHints ParseReadHints(const Json& given) {
  ReadHints hints;
  for (const auto& [name, text] : kTexts) hints.*text = TextOf(Member(given, name));
  for (const auto& [name, list] : kLists) hints.*list = TextsOf(Member(given, name));
  for (const auto& [name, type] : Member(given, "types").items()) hints.types[name] = TextOf(type);
  for (const Json& index : Member(given, "indexes")) {
    hints.indexes.push_back({TextOf(Member(index, "name")), TextsOf(Member(index, "columns"))});
  }
  for (const Json& key : Member(given, "foreign_keys")) {
    hints.foreign_keys.push_back({TextsOf(Member(key, "columns")), TextOf(Member(key, "stream")),
                                  TextsOf(Member(key, "references"))});
  }
  hints.continues_from = CheckpointIn(given, "continues_from");
  hints.covers = Member(given, "covers").get<Covers>();
  hints.from = TextOf(Member(given, "from"));
  hints.prune = hints.covers == Covers::kAll && Member(given, "prune") == true;
  hints.tombstones = Member(given, "tombstones") == true;
  if (Member(given, "blocks").is_object()) hints.blocks = ParseBlocks(given["blocks"]);
  return hints;
}

Json ToJson(const RunHints& hints) {
  Json written = {{"version", kStateVersion},
                  {"run", hints.run},
                  {"hold", hints.hold},
                  {"error", TextOrNull(hints.error)},
                  {"retry", hints.retry}};
  if (hints.follows) written["follows"] = true;
  if (hints.rollback) written["rollback"] = true;
  Json& reads = written["reads"] = Json::array();
  for (const Report& report : hints.reads) {
    const std::optional<Checkpoint>& checkpoint = report.checkpoint;
    reads.push_back({{"id", report.id},
                     {"outcome", report.outcome},
                     {"checkpoint", checkpoint ? Json(checkpoint->number) : Json()},
                     {"load", checkpoint ? OrNull(checkpoint->load) : Json()},
                     {"key", OrNull(report.highest_key)},
                     {"keys_listed", report.keys_listed},
                     {"error", TextOrNull(report.error)}});
  }
  return written;
}

RunHints ParseRunHints(const Json& given) {
  if (const Json& version = Member(given, "version");
      version.is_number() && version > kStateVersion) {
    throw singer::Error(
        fmt::format("The state is of version {}, and this program knows {}. Upgrade target-sqlite",
                    TextOf(version), kStateVersion));
  }
  const auto is_set = [&](const char* name) { return Member(given, name) == true; };
  RunHints hints = {Member(given, "run").get<RunStatus>(),
                    is_set("follows"),
                    is_set("hold"),
                    is_set("rollback"),
                    is_set("retry"),
                    TextOf(Member(given, "error"))};
  for (const Json& read : Member(given, "reads")) {
    const Json& key = Member(read, "key");
    hints.reads.push_back({TextOf(Member(read, "id")), Member(read, "outcome").get<Outcome>(),
                           CheckpointIn(read),
                           key.is_null() ? std::nullopt : std::optional(TextOf(key)),
                           Member(read, "keys_listed") == true, TextOf(Member(read, "error"))});
  }
  return hints;
}

std::optional<Checkpoint> CheckpointIn(const Json& given, const char* member) {
  const std::optional<std::int64_t> number = singer::ParseInteger(TextOf(Member(given, member)));
  if (!number) return std::nullopt;
  return Checkpoint{*number, singer::ParseInteger(TextOf(Member(given, "load")))};
}

}  // namespace protocol
