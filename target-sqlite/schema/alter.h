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
bool AlterTable(Database& db, const Layout& layout, const TableInfo& stored,
                const std::optional<std::vector<ForeignKey>>& foreign_keys, OldRows old_rows,
                TableEntry& entry);

// After a change of the key's columns or of their spelling, a row may come under a key that its
// stored version does not have. If so, gives a condition that holds for such versions among the
// rows that a whole read leaves unmet. REQUIRES: as for AlterTable.
[[nodiscard]] std::optional<std::string> OutdatedRows(const Layout& layout, const TableInfo& stored,
                                                      const TableEntry& entry);

}  // namespace target
