#pragma once

#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/catalog/selection.h"
#include "tap-mysql/output/output.h"
#include "tap-mysql/sync/run.h"

namespace tap {

enum class Stay { kUntilCurrent, kUntilStopped };

// Adds a problem for each method that does not go with `snapshot` or with staying.
void AddConflicts(const Request& request, Stay stay, Plans& made);

// Plans and reads every selected table. A table that fails does not hold back the others; the error
// for it is thrown at the end. REQUIRES: the output is open.
void SyncTables(const Request& request, Refresh refresh, Stay stay, Output& output);

}  // namespace tap
