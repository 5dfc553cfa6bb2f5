#include "tap-mysql/encode/schema_message.h"

#include <fmt/core.h>

#include <algorithm>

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
  if (plan.primary_key_is_caseless && all_sent(table.primary_key.columns))
    read.caseless_key = table.primary_key.columns;
  for (const Index& index : table.indexes) {
    if (index.ordered && all_sent(index.columns))
      read.indexes.push_back({index.name, index.columns});
  }
  for (const auto& [key, parent_stream] : plan.references) {
    if (all_sent(key->columns))
      read.foreign_keys.push_back({key->columns, parent_stream, key->parent_columns});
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

}  // namespace tap
