#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/soak/dice.h"
#include "tests/support/sandbox.h"

namespace singer::test {
namespace {

// Rows with a NULL key go back and forth between two values, so that old checksums keep coming true
// again. Runs start from any state that was ever printed, while others write to the same table.
TEST(RandomStates, LeaveNoRowStale) {
  Dice dice(std::stoull(EnvironmentOr("SOAK_SEED", "1")));
  Sandbox sandbox;
  sandbox.ConfigureTap(R"({"replication_key": "u", "detect_deletes": true})");
  sandbox.source().Execute(
      "CREATE TABLE t (id INT PRIMARY KEY, v INT, u DATETIME);"
      "INSERT INTO t VALUES (1, 0, NULL), (2, 0, NULL), (3, 0, '2020-01-01')");
  std::vector<std::string> states = {"{}"};
  const auto run = [&](const std::string& state, const Command& target_flags = {}) {
    const Outcome tap = Process(Sandbox::Tap({"--state", "-"}), sandbox.Inside(state)).Wait();
    return Process(Sandbox::Target(target_flags), sandbox.Inside(tap.out)).Wait();
  };
  int refusals = 0;
  for (int step = 0; step < 80; ++step) {
    SCOPED_TRACE(step);
    const int id = dice.Between(1, 2);
    if (dice.OneIn(8)) {
      sandbox.source().Execute(fmt::format("DELETE FROM t WHERE id = {}", id));
    } else if (!dice.OneIn(4)) {
      sandbox.source().Execute(
          fmt::format("REPLACE INTO t VALUES ({}, {}, NULL)", id, dice.Between(0, 1)));
    }
    if (dice.OneIn(6)) {
      ASSERT_EQ(run("{}", {"--state-id", "other"}).code, 0);
      continue;
    }
    if (dice.OneIn(12)) sandbox.Copy().Execute("DROP TABLE IF EXISTS t");
    const auto back = static_cast<std::size_t>(dice.OneIn(2) ? 0 : dice.Between(1, 4));
    Outcome outcome = run(states[states.size() - 1 - std::min(back, states.size() - 1)]);
    if (outcome.code != 0) {
      ++refusals;
      outcome = run(outcome.out);
    }
    ASSERT_EQ(outcome.code, 0) << outcome;
    ASSERT_EQ(sandbox.Differences(), "");
    states.push_back(outcome.out);
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace singer::test
