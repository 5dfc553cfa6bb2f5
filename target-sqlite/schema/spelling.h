#pragma once

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/schema/layout.h"
#include "target-sqlite/schema/table_info.h"

// An incoming value is spelled as the stored rows spell theirs. Taps spell dates and bytes in
// different ways, and a key that changed its spelling would double its row.
namespace target {

// Nothing if the column holds its values as the tap sends them.
[[nodiscard]] std::optional<TimeSpelling> StoredTimeSpelling(const TableEntry& entry,
                                                             const std::string& column);

// Makes a planned layout that of the table as it now is: its columns' affinities, collations and
// spellings, its exact columns, and its rowid. REQUIRES: the table has the layout's columns.
void FollowStoredTable(Database& db, const StreamSchema& schema, const TableInfo& stored,
                       const TableEntry& entry, Layout& layout);

}  // namespace target
