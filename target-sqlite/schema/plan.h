#pragma once

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/schema/layout.h"
#include "target-sqlite/schema/table_info.h"
#include "target-sqlite/settings.h"

namespace target {

// Decides the columns and the key that the stream's table should have, and notes in `entry` what
// must be decided the same way next time. A column that `stored` has keeps its name and affinity.
// Exact columns are not planned, since values call for them. The layout points into `schema`.
[[nodiscard]] Layout PlanLayout(const StreamSchema& schema, const Settings& settings,
                                const TableInfo& stored, TableEntry& entry);

// Notes in `entry` that the table's times are now spelled as the planned layout has them.
void NoteTimes(const Layout& layout, TableEntry& entry);

// The column that marks rows as gone, for a layout that has none yet.
[[nodiscard]] Column PlanMark(const StreamSchema& schema);

}  // namespace target
