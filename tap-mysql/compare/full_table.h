#pragma once

#include "tap-mysql/read/round.h"

namespace tap {

// Makes the copy equal to the table. If the copy has given its digests, only the blocks that differ
// are sent, and then the rest of a load that was cut off. Otherwise every row is.
[[nodiscard]] PreparedRead PrepareFullTable(const Round& round, const Plan& plan,
                                            Connection& connection);

}  // namespace tap
