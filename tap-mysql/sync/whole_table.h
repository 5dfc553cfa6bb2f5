#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tap-mysql/mysql/cell.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/output/channel.h"
#include "tap-mysql/sync/run.h"
#include "tap-mysql/sync/table_sql.h"

namespace tap {

// Reads all rows of a table, in primary-key order if it is pageable. Where `workers` is set and a
// large table's key begins with an integer, ranges of that key are fetched over further
// connections. Each range then has a snapshot of its own, which begins after this call.
void ReadWholeTable(const Run& run, const Plan& plan, Connection& connection, Channel& channel,
                    const Projection& projection, const std::function<void(Row)>& take);

}  // namespace tap
