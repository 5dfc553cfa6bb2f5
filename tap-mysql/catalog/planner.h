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
  std::string advice_on_views = {};  // Names those, and says how to choose one.
};

// Decides how each selected table is read, without reading a row.
[[nodiscard]] Plans MakePlans(Connection& connection, const Settings& settings,
                              const std::vector<std::string>& synced = {});

// What to check when no table is selected.
[[nodiscard]] std::string WhyNoTable(const Settings& settings, const Plans& made);

// The plan for the same table as it is now. Throws SettingsError if there can be none.
[[nodiscard]] Plan Replan(Connection& connection, const Settings& settings, const Plan& outdated);

}  // namespace tap
