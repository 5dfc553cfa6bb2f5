#pragma once

#include <vector>

#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/catalog/selection.h"

namespace tap {

struct Plans {
  std::vector<Plan> plans;
  std::vector<Problem> problems;  // All that were found, so that one run shows them all.
  std::vector<std::string> vanished;
};

// Decides how each selected table is read, without reading a row.
[[nodiscard]] Plans MakePlans(Connection& connection, const Request& request);

// The plan for the same table as it is now. Throws SettingsError if there can be none.
[[nodiscard]] Plan Replan(Connection& connection, const Request& request, const Plan& outdated);

// The catalog for --discover. Throws SettingsError.
[[nodiscard]] singer::Json Discover(Connection& connection, const Request& request);

// Throws SettingsError with every problem that forbids the whole run, if there is any.
void RefuseIfForbidden(const std::vector<Problem>& problems);

}  // namespace tap
