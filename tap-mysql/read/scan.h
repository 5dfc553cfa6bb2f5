#pragma once

#include <functional>
#include <string>

#include "tap-mysql/read/read.h"
#include "tap-mysql/read/table_sql.h"

namespace tap {

struct ScanOptions {
  // Whether all rows must come from the connection's open snapshot. If not, and `workers` is set,
  // ranges of a large table are fetched over further connections, each with a later snapshot.
  bool in_open_snapshot = false;
  // If set, the scan is a load that a later run can resume: now and then the bookmark is moved to
  // the last row, and this gives the update to report.
  std::function<Update()> pause = {};
  // An unsigned expression to select with each row, and what to give its value.
  std::string extra = {};
  std::function<void(const Cell&)> take_extra = {};
};

// Sends the table's rows, or those after the bookmark's `resume_after`, and leaves the bookmark
// with its last checkpoint.
void Scan(Connection& connection, const TableSql& table, Read& read, Bookmark& bookmark,
          const ScanOptions& options);

}  // namespace tap
