#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/json.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/catalog/table_settings.h"

namespace tap {

struct CatalogColumn {
  bool selected = true;
  singer::Json schema;
};

// One stream of a Singer catalog, in the dialect of any MySQL tap.
struct CatalogEntry {
  std::string id;
  std::string stream;    // The name in messages, where the catalog fixes one.
  std::string database;  // Empty if the catalog does not say.
  std::string table;
  bool selected = false;
  TableOptions settings;  // Method and keys, named as table settings. The method is unchecked.
  std::map<std::string, CatalogColumn> columns;
};

// Throws SettingsError.
[[nodiscard]] std::vector<CatalogEntry> ParseCatalog(const singer::Json& catalog);

// The spelling that gives the type that a catalog declares, if that type fits the column.
[[nodiscard]] Spelling SpellingFor(const Column& column, const singer::Json& declared);

// The JSON Schema of a field's values.
[[nodiscard]] singer::Json SchemaOf(const Field& field);

// An entry for --discover.
[[nodiscard]] singer::Json DescribeStream(const Table& table, const std::string& id);

}  // namespace tap
