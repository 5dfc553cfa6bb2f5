#pragma once

#include <set>
#include <string>
#include <vector>

#include "target-sqlite/schema/layout.h"
#include "target-sqlite/sqlite/database.h"

namespace target {

// Makes the table's copied indexes, which are named "table.index", those of `wanted`. The user's
// own stay. Returns whether any was built.
bool SyncIndexes(Database& db, const Layout& layout, const std::vector<protocol::Index>& wanted);

// Whether so many rows were added or removed that the planner's statistics are misleading.
[[nodiscard]] bool StatisticsAreStale(Database& db, const std::string& table,
                                      std::int64_t rows_changed);

// Whether a read has updated so many rows that it had better go on without the copied indexes.
[[nodiscard]] bool RebuildingIsCheaper(Database& db, const std::string& table,
                                       std::int64_t rows_updated);

void Analyze(Database& db, const std::set<std::string>& tables);

}  // namespace target
