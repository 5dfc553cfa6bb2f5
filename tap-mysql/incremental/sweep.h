#pragma once

#include <cstdint>
#include <optional>

#include "tap-mysql/read/key_list.h"
#include "tap-mysql/state/bookmark.h"

namespace tap {

// Where the replication key has no index, each statement of a read would scan the table. One scan
// stands in for the index: it finds the rows that the statements concern, so that they can go by
// the primary key. A row that commits afterwards is left to the next run.
struct Sweep {
  Condition recent;  // The rows at or above the floor, and the unkeyed ones.
  std::uint64_t rows = 0;
  std::optional<HeldKeyList> keys;  // If deletes are detected.

  // Whether none of the recent rows has been deleted since.
  [[nodiscard]] bool IsIntact(Connection& connection, const Plan& plan) const;
};

// Nothing if an index serves, the table has no primary key, or too many rows are recent to name.
// `scope` holds for the rows that start_date admits.
[[nodiscard]] std::optional<Sweep> SweepTable(Connection& connection, const Plan& plan,
                                              const IncrementalBookmark& saved,
                                              const Condition& scope);

}  // namespace tap
