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
  // the last row, and this gives the update to report, if there is to be one.
  std::function<std::optional<Update>()> pause = {};
  // Unsigned expressions to select after the fields, and who sees each row with them.
  std::vector<std::string> extra = {};
  std::function<void(Row)> observe = {};
};

// Sends the table's rows, or those after the bookmark's `resume_after`, and leaves the bookmark
// with its last checkpoint.
void Scan(Connection& connection, const TableSql& table, Read& read, Bookmark& bookmark,
          const ScanOptions& options);

}  // namespace tap
