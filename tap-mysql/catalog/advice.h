#pragma once

#include <string>
#include <vector>

#include "tap-mysql/catalog/plan.h"

namespace tap {

// What would make the table's sync cheaper, and at what risk, in whole sentences.
[[nodiscard]] std::vector<std::string> AdviceFor(const Plan& plan);

}  // namespace tap
