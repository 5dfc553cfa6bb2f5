#pragma once

#include <vector>

#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/catalog/selection.h"

namespace tap {

struct Plans {
  std::vector<Plan> plans;
  std::vector<Problem> problems;  // All that were found, so that one run shows them all.
  std::vector<std::string> vanished;
  std::vector<std::string> views_left_out;
};

// Names the views that were left out, and says how to choose one. REQUIRES: there are some.
[[nodiscard]] std::string AdviceOnViews(const std::vector<std::string>& views);

// Decides how each selected table is read, without reading a row.
[[nodiscard]] Plans MakePlans(Connection& connection, const Request& request);

// The plan for the same table as it is now. Throws SettingsError if there can be none.
[[nodiscard]] Plan Replan(Connection& connection, const Request& request, const Plan& outdated);

}  // namespace tap
