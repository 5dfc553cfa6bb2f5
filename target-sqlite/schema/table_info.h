#pragma once

#include <string>
#include <vector>

#include "target-sqlite/sqlite/database.h"

namespace target {

struct ColumnType {
  std::string name;  // Empty for a column without a type.
  bool caseless = false;

  bool operator==(const ColumnType&) const = default;
};

struct StoredColumn {
  std::string name;
  ColumnType type;
  bool generated = false;
};

struct ForeignKey {
  std::vector<std::string> columns;
  std::string table;
  std::vector<std::string> references;

  auto operator<=>(const ForeignKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

// A table as the file has it now.
struct TableInfo {
  std::vector<StoredColumn> columns;  // Empty if there is no such table.
  std::vector<std::string> key;
  bool key_ignores_case = false;  // Its index does.

  [[nodiscard]] const StoredColumn* Find(std::string_view name) const;

  // Whether the key is another name for the rowid, and so takes only integers.
  [[nodiscard]] bool KeyIsRowid() const;

  // A name for the rowid that no column hides.
  [[nodiscard]] std::string RowidName() const;
};

[[nodiscard]] TableInfo InspectTable(Database& db, const std::string& table);

// Sorted.
[[nodiscard]] std::vector<ForeignKey> InspectForeignKeys(Database& db, const std::string& table);

struct StoredIndex {
  std::string name;
  bool unique = false;
  std::vector<std::string> columns;  // Empty text for an expression.
};

// Those made by CREATE INDEX.
[[nodiscard]] std::vector<StoredIndex> InspectIndexes(Database& db, const std::string& table);

[[nodiscard]] bool IsEmpty(Database& db, const std::string& table);

}  // namespace target
