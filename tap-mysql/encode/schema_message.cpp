#include "tap-mysql/encode/schema_message.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/json.h"
#include "tap-mysql/catalog/catalog.h"

namespace tap {
namespace {

using singer::Json;

void AddSourceShape(const Plan& plan, Json& hint) {
  Json types = Json::object();
  for (const Field& field : plan.fields) {
    types[field.column->name] = field.column->column_type;
    if (field.column->IsCaseless()) hint["caseless"].push_back(field.column->name);
    if (plan.table->IsIdentifier(*field.column)) hint["identifiers"].push_back(field.column->name);
  }
  const auto all_sent = [&](const std::vector<std::string>& columns) {
    return std::ranges::all_of(columns,
                               [&](const std::string& name) { return types.contains(name); });
  };
  Json indexes = Json::array();
  for (const Index& index : plan.table->indexes) {
    if (!index.ordered || !all_sent(index.columns)) continue;
    indexes.push_back({{"name", index.name}, {"columns", index.columns}});
  }
  Json foreign_keys = Json::array();
  for (const Reference& reference : plan.references) {
    if (!all_sent(reference.key->columns)) continue;
    foreign_keys.push_back({{"columns", reference.key->columns},
                            {"stream", reference.parent_stream},
                            {"references", reference.key->parent_columns}});
  }
  if (plan.primary_key_is_caseless && all_sent(plan.table->primary_key.columns)) {
    hint["caseless_key"] = plan.table->primary_key.columns;
  }
  hint["types"] = std::move(types);
  hint["indexes"] = std::move(indexes);
  hint["foreign_keys"] = std::move(foreign_keys);
}

void AddCoverage(const Plan& plan, const Coverage& coverage, Json& hint) {
  if (!plan.replication_key.empty()) hint["replication_key"] = NamesOf(plan.replication_key);
  if (const auto& checkpoint = coverage.continues_from) {
    hint["continues_from"] = checkpoint->number;
    if (checkpoint->load) hint["load"] = *checkpoint->load;
  }
  if (coverage.covers == Covers::kChanges) {
    hint["tombstones"] = true;
    return;
  }
  hint["covers"] = coverage.covers == Covers::kRange ? "range" : "all";
  hint["prune"] = coverage.covers == Covers::kAllAndPrune;
  if (coverage.from && plan.replication_key.size() == 1) {
    const ColumnKind kind = plan.KeyKind();
    const bool spelled_alike =
        plan.fields[plan.IndexOf(plan.replication_key[0])].spelling == Spelling::kNative;
    if (spelled_alike && (IsDated(kind) || IsInteger(kind))) {
      hint["from"] = KeyAsJson(kind, coverage.from);
    }
  }
}

}  // namespace

std::string SchemaMessage(const Plan& plan, const Coverage& coverage, Hints hints) {
  Json properties = Json::object();
  for (const Field& field : plan.fields) properties[field.column->name] = SchemaOf(field);
  if (coverage.covers == Covers::kChanges) {
    properties["_sdc_deleted_at"] = {{"type", Json::array({"null", "string"})},
                                     {"format", "date-time"}};
  }
  Json hint = {{"id", plan.id}, {"source", plan.source}, {"plan", plan.Fingerprint()}};
  AddSourceShape(plan, hint);
  AddCoverage(plan, coverage, hint);
  const std::string bookmarks =
      R"(,"bookmark_properties":)" + singer::Dump(NamesOf(plan.replication_key));
  return fmt::format(
      R"({{"type":"SCHEMA","stream":{},"schema":{{"type":"object","properties":{}{}}},)"
      R"("key_properties":{}{}}})"
      "\n",
      singer::Dump(plan.stream), singer::Dump(properties),
      hints == Hints::kOn ? R"(,"x-sync":)" + singer::Dump(hint) : "",
      singer::Dump(NamesOf(plan.key)), plan.replication_key.empty() ? "" : bookmarks);
}

Json KeyAsJson(ColumnKind kind, const KeyValue& value) {
  if (!value) return nullptr;
  if (!IsNumeric(kind) || kind == ColumnKind::kDecimal) return *value;
  Json number = Json::parse(*value, nullptr, /*allow_exceptions=*/false);
  return number.is_number() ? number : Json(*value);
}

}  // namespace tap
