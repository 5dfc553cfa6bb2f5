#pragma once

#include "tap-mysql/catalog/selection.h"
#include "tap-mysql/output/output.h"
#include "tap-mysql/sync/run.h"

namespace tap {

// Plans and reads every selected table. A table that fails does not hold back the others; the error
// for it is thrown at the end. REQUIRES: the output is open.
void SyncTables(const Request& request, Refresh refresh, Output& output);

}  // namespace tap
