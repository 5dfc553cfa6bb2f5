#pragma once

#include "tap-mysql/output/output.h"

namespace tap {

// A round plans all tables afresh and reads each by its method. A run is one round, or under
// --follow a series, each of which stays until a table is due or must be planned again. A table
// that fails does not hold back the others; the error for it is thrown at the end. REQUIRES: the
// output is open.
void RunRounds(const Settings& settings, const BookmarkStore& bookmarks, Output& output);

}  // namespace tap
