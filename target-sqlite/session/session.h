#pragma once

#include <string>

#include "target-sqlite/decode/input.h"
#include "target-sqlite/settings.h"

namespace target {

// Stores all of the input. Throws Error if the run fails, having kept what the last STATE covered.
// `state_path` may be empty.
void StoreInput(const Settings& settings, Input& input, const std::string& state_path);

}  // namespace target
