#pragma once

#include <optional>
#include <vector>

#include "tap-mysql/run/worker.h"

namespace tap {

// Brings LOG_BASED tables up to date: loads those that need it, then reads the log once for all.
// With `follow_until`, by the server's clock, it stays for later changes, but returns early when
// the tables must be planned again. Failures are handled as by ReadSideBySide.
void SyncFromLog(const Round& round, std::vector<Plan> plans,
                 std::optional<singer::Time> follow_until, Failures& failures);

}  // namespace tap
