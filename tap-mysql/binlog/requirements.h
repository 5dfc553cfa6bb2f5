#pragma once

#include <string>
#include <vector>

#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/mysql/connection.h"

namespace tap::binlog {

// What the server and the account lack for LOG_BASED, each as a sentence with its remedy.
struct Shortfalls {
  std::vector<std::string> fatal;
  std::vector<std::string> costly;  // The copy is right, but tables are read again and again.
};

// Nothing if no plan is LOG_BASED. Opens one more connection.
[[nodiscard]] Shortfalls FindShortfalls(Connection& connection, const Endpoint& endpoint,
                                        const std::vector<Plan>& plans);

}  // namespace tap::binlog
