#pragma once

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/read/read.h"

namespace tap {

// Whether the copy can be expected to hold every row.
enum class Extent { kWhole, kBounded };

// Sends the keys of all rows that meet the plan's `where`, so that the target can remove the
// others. Does nothing without hints. REQUIRES: the read's rows came from the snapshot that is
// open.
void SendKeyList(Connection& connection, Extent extent, Read& read);

}  // namespace tap
