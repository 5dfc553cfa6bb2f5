#pragma once

#include <vector>

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/schema/rebuild.h"

namespace target {

// True also for a column that the previous SCHEMA lacked, whose stored values are stale.
[[nodiscard]] bool SourceTypeChanged(const Column& column, const TableEntry& entry);

// What must change in the stored columns, so that their types, collations and values are those that
// the planned layout would give them. No value loses a digit or a character: a column whose values
// its new type would alter gets no type. Adds the exact columns that this needs, and notes in
// `entry` what the columns will be like. In a table of the user's only values change.
// REQUIRES: `entry` still has the source types of the previous SCHEMA.
[[nodiscard]] std::vector<Retype> PlanRetypes(Database& db, const Layout& layout,
                                              const TableInfo& stored, OldRows old_rows,
                                              TableEntry& entry);

// Adds the column for the digits of the long numbers in `column`, notes it in `entry`, and says so.
// Does nothing and returns false if the table has no room for it, or if the user has made `column`
// unique.
bool AddExactColumn(Database& db, const Layout& layout, const std::string& column,
                    TableEntry& entry);

}  // namespace target
