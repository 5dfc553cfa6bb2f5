#pragma once

#include <optional>

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/sync/bookmark.h"
#include "tap-mysql/sync/run.h"
#include "tap-mysql/sync/table_sql.h"

namespace tap {

// The two ends of an incremental read, both fixed before its snapshot begins.
struct Survey {
  std::optional<Bookmark> saved;  // Nothing if the table is to be read whole.
  Bookmark next;                  // Lacks only its digests and its checkpoint.
  Condition scope;                // The rows that start_date admits.
};

// Finds the newest key and raises the floor as far as is safe. REQUIRES: no snapshot is open.
[[nodiscard]] Survey SurveyTable(const Run& run, const Plan& plan, Connection& connection);

}  // namespace tap
