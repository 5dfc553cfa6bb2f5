#include "tap-mysql/run/command.h"

int main(int argc, char** argv) {
  return singer::RunProgram(tap::DescribeProgram(), argc, argv, tap::RunCommand,
                            tap::PassOnBadFlags);
}
