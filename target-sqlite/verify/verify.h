#pragma once

#include "common/errors.h"
#include "target-sqlite/decode/input.h"
#include "target-sqlite/settings.h"

namespace target {

// Compares every row of the input with one snapshot of the file, and prints a report on stdout.
[[nodiscard]] singer::ExitCode Verify(const Settings& settings, Input& input, ReportFormat format);

}  // namespace target
