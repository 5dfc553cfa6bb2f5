#pragma once

#include "common/program.h"

namespace tap {

[[nodiscard]] singer::Program DescribeProgram();

// Does what the flags ask for.
[[nodiscard]] singer::ExitCode RunCommand(const singer::Arguments& arguments);

// Prints a failed STATE if a sync was meant and stdout is no terminal, so that the target fails
// too.
void PassOnBadFlags(const std::vector<std::string>& words, const singer::Error& error);

}  // namespace tap
