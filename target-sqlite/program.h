#pragma once

#include "common/program.h"

namespace target {

[[nodiscard]] singer::Program Describe();

// Does what the flags ask for: load, verify, or print the state or the status.
[[nodiscard]] singer::ExitCode Run(const singer::Arguments& arguments);

}  // namespace target
