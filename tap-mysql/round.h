#pragma once

#include "tap-mysql/sync/run.h"

namespace tap {

// A run is one round, or under --follow a series. Only the first warns of the settings.
enum class Round { kFirst, kLater };

// Plans all tables afresh and reads each by its method. Under --follow it then stays until a table
// is due or must be planned again. A table that fails does not hold back the others; the error for
// it is thrown at the end. REQUIRES: the output is open.
void SyncRound(const Request& request, Refresh refresh, Round round, Output& output);

}  // namespace tap
