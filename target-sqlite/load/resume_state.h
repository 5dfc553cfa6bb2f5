#pragma once

#include <string>

#include "target-sqlite/settings.h"

namespace target {

// The state that the next run should start from, on one line: the last one committed, with the
// bookmarks of earlier runs that it does not mention, and without those that the file cannot follow
// on from. "{}" if there is none. Neither creates nor locks the file.
[[nodiscard]] std::string ResumeState(const Settings& settings);

}  // namespace target
