#include "tap-mysql/encode/messages.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/log.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/encode/value.h"

namespace tap {
namespace {

using singer::Json;

void AddSourceShape(const Plan& plan, protocol::ReadHints& read) {
  const Table& table = *plan.table;
  read.id = plan.id;
  read.source = plan.source;
  read.plan = plan.Fingerprint();
  read.replication_key = NamesOf(plan.replication_key);
  for (const Field& field : plan.fields) {
    const Column& column = *field.column;
    read.types[column.name] = column.column_type;
    if (column.IsCaseless()) read.caseless.push_back(column.name);
    if (table.IsIdentifier(column)) read.identifiers.push_back(column.name);
  }
  const auto all_sent = [&](const std::vector<std::string>& columns) {
    return std::ranges::all_of(columns,
                               [&](const std::string& name) { return read.types.contains(name); });
  };
  if (plan.primary_key_is_caseless && all_sent(table.primary_key.columns)) {
    read.caseless_key = table.primary_key.columns;
  }
  for (const Index& index : table.indexes) {
    if (index.ordered && all_sent(index.columns)) {
      read.indexes.push_back({index.name, index.columns});
    }
  }
  for (const auto& [key, parent_stream] : plan.references) {
    if (all_sent(key->columns)) {
      read.foreign_keys.push_back({key->columns, parent_stream, key->parent_columns});
    }
  }
}

}  // namespace

std::string SchemaMessage(const Plan& plan, protocol::ReadHints read, Hints hints) {
  Json properties = Json::object();
  for (const Field& field : plan.fields) properties[field.column->name] = SchemaOf(field);
  if (read.tombstones) {
    properties["_sdc_deleted_at"] = {{"type", Json::array({"null", "string"})},
                                     {"format", "date-time"}};
  }
  AddSourceShape(plan, read);
  const std::string bookmarks =
      R"(,"bookmark_properties":)" + singer::Dump(NamesOf(plan.replication_key));
  return fmt::format(
      R"({{"type":"SCHEMA","stream":{},"schema":{{"type":"object","properties":{}{}}},)"
      R"("key_properties":{}{}}})"
      "\n",
      singer::Dump(plan.stream), singer::Dump(properties),
      hints == Hints::kOn ? R"(,"x-sync":)" + singer::Dump(protocol::ToJson(read)) : "",
      singer::Dump(NamesOf(plan.key)), plan.replication_key.empty() ? "" : bookmarks);
}

RecordEncoder::RecordEncoder(const Plan& plan, Hints hints, std::optional<std::int64_t> version)
    : plan_(plan),
      hints_(hints),
      opening_(R"({"type":"RECORD","stream":)" + JsonString(plan.stream) + R"(,"record":)"),
      version_(version ? fmt::format(R"(,"version":{})", *version) : "") {
  for (const Field& field : plan.fields) {
    labels_.emplace_back((labels_.empty() ? "{" : ",") + JsonString(field.column->name) + ":");
  }
}

void RecordEncoder::AppendRecord(Row row, Buffer& out) {
  out.Append(opening_);
  AppendFields(row, out);
  AppendEnding(out);
}

void RecordEncoder::AppendTombstone(Row row, singer::Time deleted_at, Buffer& out) {
  out.Append(opening_);
  AppendFields(row, out);
  out.Append(fmt::format(R"(,"_sdc_deleted_at":"{}")", singer::FormatTime(deleted_at)));
  AppendEnding(out);
}

bool RecordEncoder::AppendBare(Row row, Buffer& out) {
  const std::size_t start = out.size();
  AppendFields(row, out);
  out.Append("}\n");
  if (!exact_.empty()) out.Truncate(start);
  return exact_.empty();
}

void RecordEncoder::AppendFields(Row row, Buffer& out) {
  exact_.clear();
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    out.Append(labels_[i]);
    if (AppendValue(plan_.fields[i], row[i], out) != Fidelity::kExact) NoteInexact(i, row[i]);
  }
}

void RecordEncoder::AppendEnding(Buffer& out) const {
  out.Append("}");
  if (!version_.empty()) out.Append(version_);
  if (!exact_.empty()) out.Append(fmt::format(R"(,"x-sync":{{"exact":{{{}}}}})", exact_));
  out.Append("}\n");
}

void RecordEncoder::NoteInexact(std::size_t index, const Cell& cell) {
  const Column& column = *plan_.fields[index].column;
  if (IsDated(column.kind)) {
    if (hints_ == Hints::kOff) return;
    exact_ += fmt::format("{}{}:{}", exact_.empty() ? "" : ",", JsonString(column.name),
                          JsonString(ImpossibleDateText(column, cell.clock)));
  } else if (!std::exchange(warned_, true)) {
    singer::LogWarning(
        "{}: the column {} holds bytes that are no character, which JSON cannot carry. Each is "
        "sent as U+FFFD.",
        plan_.id, column.name);
  }
}

}  // namespace tap
