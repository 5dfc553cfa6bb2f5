#pragma once

#include "common/program.h"

namespace tap {

[[nodiscard]] singer::Program DescribeProgram();

// Does what the flags ask for.
[[nodiscard]] singer::ExitCode RunCommand(const singer::Arguments& arguments);

}  // namespace tap
