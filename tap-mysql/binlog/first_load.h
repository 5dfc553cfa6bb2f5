#pragma once

#include <memory>

#include "tap-mysql/binlog/decode/position.h"
#include "tap-mysql/sync/table_sync.h"

namespace tap::binlog {

// Reads a table whole and leaves its bookmark at `start`, from where the log brings every later
// change. An unfinished load from the same start is carried on. The arguments must outlive it.
// REQUIRES: `start` is settled.
[[nodiscard]] std::unique_ptr<TableSync> PrepareFirstLoad(const Run& run, const Plan& plan,
                                                          const Position& start);

}  // namespace tap::binlog
