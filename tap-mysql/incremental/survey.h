#pragma once

#include <optional>

#include "tap-mysql/incremental/sweep.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/read/round.h"
#include "tap-mysql/read/table_sql.h"
#include "tap-mysql/state/bookmark.h"

namespace tap {

// The two ends of an incremental read, both fixed before its snapshot begins.
struct Survey {
  std::optional<IncrementalBookmark> saved;  // Nothing if the table is to be read whole.
  IncrementalBookmark next;                  // Lacks only its checksums and its checkpoint.
  Condition scope;                           // The rows that start_date admits.
  std::optional<Sweep> sweep = {};

  // The rows that the read goes through.
  [[nodiscard]] Condition Rows() const { return AllOf({scope, sweep ? sweep->recent : ""}); }
};

// Finds the newest key and raises the floor as far as is safe. REQUIRES: no snapshot is open.
[[nodiscard]] Survey SurveyTable(const Round& round, const Plan& plan, Connection& connection);

// The value that a bound has in this round. DATETIME and DATE are taken in the server's zone.
[[nodiscard]] KeyValue ResolveBound(const std::optional<Bound>& bound, const Round& round,
                                    const Plan& plan, const Connection& connection);

}  // namespace tap
