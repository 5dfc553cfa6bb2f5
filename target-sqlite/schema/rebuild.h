#pragma once

#include <optional>
#include <string>
#include <vector>

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/schema/layout.h"
#include "target-sqlite/schema/table_info.h"

namespace target {

void CreateTable(Database& db, const Layout& layout, const std::vector<ForeignKey>& foreign_keys);

void AddColumn(Database& db, const std::string& table, const Column& column);

// An empty table with the same columns, for rows that a new key has no place for. Returns its name.
[[nodiscard]] std::string CreateSideTable(Database& db, const std::string& table);

struct Retype {
  std::string column;
  ColumnType type;
  std::string value;  // SQL for the new value of a stored row.
};

// What becomes of stored rows that the read does not send.
enum class OldRows { kKept, kReplaced };

// See letter_case.h. Unless case counts, a rebuilt key ignores it if no stored keys clash.
enum class KeyCase { kAsFound, kReconsidered, kCounts };

struct Rebuild {
  std::vector<Retype> retypes = {};
  std::optional<std::vector<std::string>> key = {};  // Each of these two stays unless it is set.
  std::optional<std::vector<ForeignKey>> foreign_keys = {};
  OldRows old_rows = OldRows::kKept;
  KeyCase key_case = KeyCase::kAsFound;
};

// Makes the changes that ALTER TABLE cannot. Other columns, indexes, triggers and views stay, and
// so do rowids unless the key changes. Of rows that come to share a key the newest stays; unless
// they are to be replaced, the others move to a table of their own. No trigger fires. A table of
// the user's is not rebuilt, and takes only the new values. Returns whether there was any change.
bool ChangeTable(Database& db, const TableEntry& entry, const Rebuild& changes);

}  // namespace target
