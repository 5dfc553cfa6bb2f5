#pragma once

#include <optional>
#include <vector>

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/schema/rebuild.h"

namespace target {

// Changes an existing table to have the layout's columns, types and key, and `foreign_keys` if they
// are known. No column or value is dropped. Notes in `entry` how old rows can be recognised, and
// returns whether the table was rebuilt.
// REQUIRES: `entry` still has the source types of the previous SCHEMA.
bool MigrateTable(Database& db, const Layout& layout, const TableInfo& stored,
                  const std::optional<std::vector<ForeignKey>>& foreign_keys, OldRows old_rows,
                  TableEntry& entry);

// Whether a row may now come under a key that its stored version cannot be found by, because a
// column of the key was renamed, or has a type that spells its values in another way.
// REQUIRES: as for MigrateTable.
[[nodiscard]] bool KeysAreInDoubt(const Layout& layout, const TableInfo& stored,
                                  const TableEntry& entry);

}  // namespace target
