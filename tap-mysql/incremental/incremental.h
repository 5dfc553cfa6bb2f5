#pragma once

#include "tap-mysql/read/round.h"

namespace tap {

// Sends what changed among the rows that were sent before, then the rows that never were. A first
// load is only the second part, a usual read only the first, and a resumed load both.
[[nodiscard]] PreparedRead PrepareIncremental(const Round& round, const Plan& plan,
                                              Connection& connection);

// Sends the rows between start_date and end_date, whatever was sent before: a backfill, or a
// sliding window. The bookmark stays as it is.
[[nodiscard]] PreparedRead PrepareRange(const Round& round, const Plan& plan,
                                        const Connection& connection);

}  // namespace tap
