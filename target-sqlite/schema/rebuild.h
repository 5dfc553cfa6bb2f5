#pragma once

#include <optional>
#include <string>
#include <vector>

#include "target-sqlite/schema/affinity.h"
#include "target-sqlite/schema/layout.h"
#include "target-sqlite/schema/table_info.h"

namespace target {

void CreateTable(Database& db, const Layout& layout, const std::vector<ForeignKey>& foreign_keys);

void AddColumn(Database& db, const std::string& table, const Column& column);

// An empty table with the same columns, for rows that a new key has no place for. Returns its name.
[[nodiscard]] std::string CreateSideTable(Database& db, const std::string& table);

struct Retype {
  std::string column;
  Affinity affinity = Affinity::kNone;
  std::string value;  // SQL for the new value of a stored row.
};

// What becomes of stored rows that the read does not send.
enum class OldRows { kKept, kReplaced };

struct Rebuild {
  std::vector<Retype> retypes = {};
  std::optional<std::vector<std::string>> key = {};  // Each of these two stays unless it is set.
  std::optional<std::vector<ForeignKey>> foreign_keys = {};
  OldRows old_rows = OldRows::kKept;
};

// Makes the changes that ALTER TABLE cannot. Other columns, indexes, triggers and views stay, and
// so do rowids unless the key changes. Of rows that come to share a key the newest stays; unless
// they are to be replaced, the others move to a table of their own.
void RebuildTable(Database& db, const std::string& table, const Rebuild& changes);

}  // namespace target
