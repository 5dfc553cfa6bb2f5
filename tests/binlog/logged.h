#pragma once

#include <gtest/gtest.h>

#include "tests/support/sandbox.h"

namespace singer::test {

inline void UseTheLog(Sandbox& sandbox) {
  sandbox.Grant("REPLICATION SLAVE, REPLICATION CLIENT");
  sandbox.ConfigureTap(R"({"replication_method": "LOG_BASED"})");
}

// Returns what the tap said.
inline std::string SyncAndCompare(Sandbox& sandbox) {
  const SyncOutcome outcome = sandbox.Sync();
  EXPECT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_EQ(sandbox.Differences(), "");
  return outcome.tap.err;
}

}  // namespace singer::test
