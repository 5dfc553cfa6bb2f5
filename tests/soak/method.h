#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/sandbox.h"

namespace singer::test {

// A test that runs once for each replication method. FULL_TABLE is the default.
class MethodTest : public testing::TestWithParam<std::string> {
 public:
  static auto Methods() { return testing::Values("FULL_TABLE", "INCREMENTAL", "LOG_BASED"); }
  static std::string Name(const testing::TestParamInfo<std::string>& method) {
    return method.param;
  }

 protected:
  void SetUp() override {
    if (FollowsTheLog()) sandbox_.Grant("REPLICATION SLAVE, REPLICATION CLIENT");
  }

  static bool FollowsTheLog() { return GetParam() == "LOG_BASED"; }

  static bool Compares() { return GetParam() == "FULL_TABLE"; }

  static int NumberFrom(const char* variable, int fallback) {
    return std::stoi(EnvironmentOr(variable, std::to_string(fallback)));
  }

  Sandbox sandbox_;
};

}  // namespace singer::test
