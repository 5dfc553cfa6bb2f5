#pragma once

#include <string>

#include "common/protocol/hints.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/settings.h"

namespace tap {

// A SCHEMA and a newline. `read` says what the read relies on and promises; the plan tells the
// rest.
[[nodiscard]] std::string SchemaMessage(const Plan& plan, protocol::ReadHints read, Hints hints);

}  // namespace tap
