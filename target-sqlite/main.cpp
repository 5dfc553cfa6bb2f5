#include "common/program.h"
#include "target-sqlite/program.h"

int main(int argc, char** argv) {
  return singer::RunProgram(target::Describe(), argc, argv, target::Run);
}
