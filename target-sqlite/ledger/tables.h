#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "target-sqlite/sqlite/database.h"

namespace target {

// Who made a table.
enum class Origin { kTarget, kMeltano, kUser };

// What is known of another tap's versioned loads.
struct VersionHistory {
  std::optional<std::int64_t> last;
  bool unclosed = false;  // A STATE lies inside a load that no ACTIVATE_VERSION has closed.

  bool operator==(const VersionHistory&) const = default;
};

struct TableEntry {
  std::string name;
  std::string stream;
  Origin origin = Origin::kTarget;
  bool named = false;  // By the setting table_names.
  std::string source;
  std::string state_id;

  std::map<std::string, std::string> renamed;       // Field to column, where they differ.
  std::map<std::string, std::string> source_types;  // By column, as of the last SCHEMA.
  std::set<std::string> own;         // The columns that the target has made, in lower case.
  std::set<std::string> undeclared;  // Columns that only records brought.
  // These three go by the column's name in lower case.
  std::map<std::string, std::string> times;  // The source type by which its times are spelled.
  std::map<std::string, std::string> exact;  // Its exact column.
  std::set<std::string> untyped;             // It may round, yet gave up its type to keep a value.
  std::vector<std::string> identifiers;      // Fields, as of the last SCHEMA with hints.
  // Set until a change of columns or key is followed by a finished read: the columns by which an
  // incoming row is recognised as one from before the change.
  std::optional<std::vector<std::string>> match_columns;
  VersionHistory versions;

  bool operator==(const TableEntry&) const = default;
};

[[nodiscard]] std::optional<TableEntry> FindTableNamed(Database& db, const std::string& name);

// The table that the stream has without the setting table_names.
[[nodiscard]] std::optional<TableEntry> FindTableOf(Database& db, const std::string& stream);

[[nodiscard]] std::vector<TableEntry> AllTables(Database& db);
[[nodiscard]] std::vector<std::string> AllStreams(Database& db);

// REQUIRES: no entry has its name, and it has seen no version.
void AddTable(Database& db, const TableEntry& entry);
void UpdateTable(Database& db, const TableEntry& entry);

// Forgets the table's entry and its bookmarks.
void ForgetTable(Database& db, const std::string& name);

// Notes that the table is current as of now. Without `highest_key`, the last one stays.
void NoteSynced(Database& db, const std::string& name,
                const std::optional<std::string>& highest_key);

[[nodiscard]] std::optional<std::string> HighestKey(Database& db, const std::string& name);

}  // namespace target
