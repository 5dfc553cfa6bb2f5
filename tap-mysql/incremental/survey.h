#pragma once

#include <optional>

#include "tap-mysql/incremental/sweep.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/read/round.h"
#include "tap-mysql/read/table_sql.h"
#include "tap-mysql/state/bookmark.h"

namespace tap {

// The two ends of an incremental read, both fixed before any row is sent.
struct Survey {
  std::optional<IncrementalBookmark> saved;  // Nothing if the table is to be read whole.
  IncrementalBookmark next;                  // Lacks only its checksums and its checkpoint.
  Condition scope;                           // The rows that start_date admits.
  Sweep sweep = {};

  // The rows that the read goes through.
  [[nodiscard]] Condition Rows() const { return AllOf({scope, sweep.recent}); }
};

// What a read may take over from the table's bookmark.
struct Outset {
  std::optional<IncrementalBookmark> saved;  // Nothing, and the log says why, if it cannot go on.
  KeyValue start;                            // What start_date meant at the first load.

  // A sweep must see the rows as the read will, so such a survey is made in the read's snapshot.
  bool sweeps = false;
};

[[nodiscard]] Outset FindOutset(const Round& round, const Plan& plan, Connection& connection);

// Finds the newest key and raises the floor as far as is safe. REQUIRES: the read's snapshot is
// open if the outset sweeps, and otherwise none is.
[[nodiscard]] Survey SurveyTable(const Round& round, const Plan& plan, Connection& connection,
                                 Outset outset);

// The value that a bound has in this round. DATETIME and DATE are taken in the server's zone.
[[nodiscard]] KeyValue ResolveBound(const std::optional<Bound>& bound, const Round& round,
                                    const Plan& plan, const Connection& connection);

}  // namespace tap
