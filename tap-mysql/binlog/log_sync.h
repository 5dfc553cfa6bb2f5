#pragma once

#include <optional>
#include <vector>

#include "tap-mysql/sync/failures.h"
#include "tap-mysql/sync/run.h"

namespace tap::binlog {

// Brings LOG_BASED tables up to date: loads those that need it, then reads the log once for all.
// With `follow_until`, by the server's clock, it stays for later changes, but returns early when
// the tables must be planned again. Failures are handled as by a Worker.
void SyncFromLog(const Run& run, std::vector<Plan> plans, std::optional<singer::Time> follow_until,
                 Failures& failures);

}  // namespace tap::binlog
