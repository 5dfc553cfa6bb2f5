#pragma once

#include <string>

#include "common/json_fwd.h"

namespace tap {

inline constexpr int kStateVersion = 1;

// The last state in a file, or on stdin for "-". An empty file is a first run; empty stdin is a
// failure of the program before this one. Throws SettingsError.
[[nodiscard]] singer::Json ReadState(const std::string& path);

}  // namespace tap
