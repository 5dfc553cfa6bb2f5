#include "tap-mysql/catalog/catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.h"
#include "common/text.h"

namespace tap {
namespace {

using singer::Json;
using singer::Member;
using singer::TextOf;

bool IsBlank(const Json& value) { return value.empty() || TextOf(value).empty(); }

// Names are written with - or with _, in the metadata or on the entry itself.
const Json& Lookup(const Json& metadata, const Json& entry, std::string_view name) {
  const std::string underscored = singer::ReplaceAll(name, "-", "_");
  for (const Json* found :
       {&Member(metadata, name), &Member(metadata, underscored), &Member(entry, underscored)}) {
    if (!IsBlank(*found)) return *found;
  }
  return Member(entry, name);
}

// Old catalogs put `selected` in the schema, and some spell it as text.
std::optional<bool> IsSelected(const Json& metadata, const Json& schema, const std::string& id) {
  for (const Json* mark : {&Member(metadata, "selected"), &Member(schema, "selected"),
                           &Member(metadata, "selected-by-default")}) {
    if (mark->is_null()) continue;
    if (const auto selected = singer::ParseBoolean(TextOf(*mark))) return selected;
    throw singer::SettingsError(
        fmt::format("In the catalog's stream {}, \"selected\" must be true or false.", id));
  }
  return std::nullopt;
}

Json AsList(const Json& value) { return value.is_array() ? value : Json::array({value}); }

Json SettingsOf(const Json& metadata, const Json& entry) {
  Json settings = Json::object();
  for (const char* name : {"forced-replication-method", "replication-method"}) {
    const std::string written = TextOf(Lookup(metadata, entry, name));
    if (written.empty()) continue;
    std::string method = singer::Upper(singer::Trim(written));
    std::ranges::replace_if(method, [](char c) { return c == '-' || c == ' '; }, '_');
    settings["replication_method"] = method;
  }
  // Catalogs often keep a key that their method does not use.
  const Json& key = Lookup(metadata, entry, "replication-key");
  if (!IsBlank(key) && settings.value("replication_method", "INCREMENTAL") == "INCREMENTAL") {
    settings["replication_key"] = AsList(key);
  }
  for (const char* name : {"table-key-properties", "key-properties", "view-key-properties"}) {
    const Json& names = Lookup(metadata, entry, name);
    if (!IsBlank(names)) settings["key_properties"] = AsList(names);
  }
  return settings;
}

CatalogEntry ParseEntry(const Json& written) {
  CatalogEntry entry;
  const std::string stream = TextOf(Member(written, "stream"));
  entry.id = written.contains("tap_stream_id") ? TextOf(written["tap_stream_id"]) : stream;
  if (entry.id.empty()) {
    throw singer::SettingsError("A stream in the catalog has no tap_stream_id. Use --discover.");
  }
  Json metadata;
  std::map<std::string, Json> column_metadata;
  for (const Json& item : Member(written, "metadata")) {
    const Json& path = Member(item, "breadcrumb");
    if (path.empty()) metadata = Member(item, "metadata");
    if (path.is_array() && path.size() == 2) {
      column_metadata[TextOf(path[1])] = Member(item, "metadata");
    }
  }
  const Json& schema = Member(written, "schema");
  entry.table = TextOf(Lookup(metadata, written, "table-name"));
  entry.database = TextOf(Lookup(metadata, written, "database-name"));
  if (entry.database.empty()) entry.database = TextOf(Member(metadata, "schema-name"));
  if (entry.table.empty()) entry.table = stream.empty() ? entry.id : stream;
  entry.selected = IsSelected(metadata, schema, entry.id).value_or(false);
  entry.settings = TableOptionsIn(SettingsOf(metadata, written));

  const Json& properties = Member(schema, "properties");
  bool typed = false;
  bool typed_as_pipelinewise = false;
  for (const auto& [name, about] : column_metadata) {
    // Removing a column from the schema is one way to leave it out.
    entry.columns[name].selected =
        properties.empty() && IsSelected(about, nullptr, entry.id).value_or(true);
    typed = typed || about.contains("sql-datatype");
    typed_as_pipelinewise = typed_as_pipelinewise || about.contains("datatype");
  }
  for (const auto& [name, property] : properties.items()) {
    entry.columns[name] = {IsSelected(column_metadata[name], property, entry.id).value_or(true),
                           property};
  }

  // Singer's own tap, known by its metadata, sends `stream`. So does anyone who has renamed it.
  const bool from_singer = typed && !typed_as_pipelinewise && metadata.contains("row-count");
  if (from_singer || (stream != entry.table && stream != entry.id)) entry.stream = stream;
  return entry;
}

bool Declares(const Json& schema, std::string_view type) {
  return std::ranges::any_of(Member(schema, "type"),
                             [&](const Json& each) { return TextOf(each) == type; });
}

}  // namespace

std::vector<CatalogEntry> ParseCatalog(const Json& catalog) {
  const Json& streams = Member(catalog, "streams");
  if (!streams.is_array()) {
    throw singer::SettingsError(
        "The catalog has no list of \"streams\". Make one with --discover.");
  }
  std::vector<CatalogEntry> entries;
  for (const Json& stream : streams) entries.push_back(ParseEntry(stream));
  return entries;
}

Spelling SpellingFor(const Column& column, const Json& declared) {
  const std::string format = TextOf(Member(declared, "format"));
  if (IsInteger(column.kind) && Declares(declared, "boolean") && !Declares(declared, "integer") &&
      (column.kind == ColumnKind::kBit || column.data_type == "tinyint")) {
    return Spelling::kBoolean;
  }
  if (IsInteger(column.kind) && Declares(declared, "number") && !Declares(declared, "integer")) {
    return Spelling::kIntegerAsNumber;
  }
  if (column.kind == ColumnKind::kDate && format == "date-time") return Spelling::kDateAsTime;
  if (column.kind == ColumnKind::kSpatial && format == "spatial") return Spelling::kGeoJson;
  if (column.kind == ColumnKind::kBinary && format == "binary" &&
      !declared.contains("contentEncoding")) {
    return Spelling::kHexText;
  }
  return Spelling::kNative;
}

Json SchemaOf(const Field& field) {
  const ColumnKind kind = field.column->kind;
  // Even a NOT NULL date can be a zero date, which is sent as null.
  const auto of = [](std::string_view type) { return Json{{"type", Json::array({"null", type})}}; };
  if (field.spelling == Spelling::kBoolean) return of("boolean");
  if (IsNumeric(kind)) {
    Json schema = of(IsInteger(kind) && field.spelling == Spelling::kNative ? "integer" : "number");
    // Targets choose a wider type than their signed 64 bits by this.
    if (kind == ColumnKind::kUnsigned && field.column->data_type == "bigint") {
      schema["minimum"] = 0;
      schema["maximum"] = UINT64_MAX;
    }
    return schema;
  }
  Json schema = of("string");
  if (IsDated(kind)) {
    const bool day = kind == ColumnKind::kDate && field.spelling == Spelling::kNative;
    schema["format"] = day ? "date" : "date-time";
  } else if (field.spelling != Spelling::kNative) {
    schema["format"] = field.spelling == Spelling::kGeoJson ? "spatial" : "binary";
  } else if (kind == ColumnKind::kBinary || kind == ColumnKind::kSpatial) {
    schema["contentEncoding"] = "base16";
  }
  return schema;
}

Json DescribeStream(const Table& table, const std::string& id) {
  const std::vector<std::string>& key = table.primary_key.columns;
  Json about = {{"selected-by-default", false},
                {"database-name", table.database},
                {"is-view", table.is_view}};
  if (!table.is_view) {
    about["row-count"] = table.estimated_rows;
    about["table-key-properties"] = key;
  }
  Json properties = Json::object();
  Json metadata = Json::array({{{"breadcrumb", Json::array()}, {"metadata", about}}});
  for (const Column& column : table.columns) {
    const bool automatic = std::ranges::contains(key, column.name);
    Json& property = properties[column.name] = SchemaOf({&column});
    property["inclusion"] = automatic ? "automatic" : "available";
    metadata.push_back({{"breadcrumb", Json::array({"properties", column.name})},
                        {"metadata",
                         {{"selected-by-default", true},
                          {"inclusion", property["inclusion"]},
                          {"sql-datatype", column.column_type},
                          {"datatype", column.data_type}}}});
  }
  return {{"tap_stream_id", id},
          {"stream", table.name},
          {"table_name", table.name},
          {"schema", {{"type", "object"}, {"properties", properties}}},
          {"metadata", metadata}};
}

}  // namespace tap
