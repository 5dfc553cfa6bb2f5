#pragma once

#include "tap-mysql/read/round.h"

namespace tap {

// The one place where a plan's method becomes a read. For LOG_BASED that is the table's load, which
// leaves its bookmark at `log_start`, from where the log brings every later change; an unfinished
// load from the same start is carried on. REQUIRES: for LOG_BASED, `log_start` is a settled
// position.
[[nodiscard]] PreparedRead Prepare(const Round& round, const Plan& plan, Connection& connection,
                                   const binlog::Position* log_start = nullptr);

}  // namespace tap
