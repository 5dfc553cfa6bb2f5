#pragma once

#include "tap-mysql/sync/run.h"

namespace tap {

// Runs one round, or under --follow a series, and repeats one whose failure may pass.
// REQUIRES: the output is open.
void SyncTables(const Request& request, Refresh refresh, Output& output);

}  // namespace tap
