#pragma once

#include <optional>

#include "tap-mysql/read/key_list.h"
#include "tap-mysql/state/bookmark.h"

namespace tap {

// Where the replication key has no index, each statement of a read would scan the table. One scan
// stands in for the index: it finds the rows that the statements concern, so that they can go by
// the primary key.
struct Sweep {
  // Names the rows at or above the floor, and the unkeyed ones. Empty if they are too many.
  Condition recent;
  std::optional<HeldKeyList> keys;  // If deletes are detected.
};

[[nodiscard]] bool NeedsSweep(const Plan& plan, const IncrementalBookmark& saved);

// `scope` holds for the rows that start_date admits. REQUIRES: NeedsSweep, and the snapshot that
// the rows will come from is open.
[[nodiscard]] Sweep SweepTable(Connection& connection, const Plan& plan,
                               const IncrementalBookmark& saved, const Condition& scope);

}  // namespace tap
