// Either process is signalled, or the pipe between them breaks.

#include <gmock/gmock.h>

#include <csignal>
#include <cstring>

#include "tests/faults/orders.h"
#include "tests/support/relay.h"

namespace singer::test {
namespace {

using testing::HasSubstr;

class Signalled : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { CreateOrders(sandbox_, 2 * kOrders); }

  static void ExpectStopped(const Outcome& outcome) {
    EXPECT_NE(outcome.code, 0);
    if (GetParam() != SIGKILL) EXPECT_THAT(outcome.err, HasSubstr("signal"));
  }

  Sandbox sandbox_;
};

TEST_P(Signalled, TapFailsTheTargetWhichKeepsWhatWasCommitted) {
  Relay relay(sandbox_);
  relay.PassRecords(1);
  relay.PassCommit();
  relay.tap().Signal(GetParam());
  const SyncOutcome outcome = relay.Finish();
  ExpectStopped(outcome.tap);
  EXPECT_NE(outcome.target.code, 0) << outcome;
  EXPECT_NE(sandbox_.Copy().Text("SELECT count(*) FROM orders"), "0");
  EXPECT_TRUE(Recovers(sandbox_));
}

TEST_P(Signalled, TargetHoldsEveryRowThatItsPrintedStateCovers) {
  Relay relay(sandbox_);
  relay.PassRecords(1);
  relay.PassCommit();
  relay.PassRecords(1000);
  relay.target().Signal(GetParam());
  ASSERT_TRUE(Eventually([&] { return !relay.target().Running(); }));
  const SyncOutcome outcome = relay.Finish();
  ExpectStopped(outcome.target);
  EXPECT_NE(outcome.tap.code, 0) << outcome;

  sandbox_.folder().Write("state.json", outcome.target.out);
  const Outcome resumed = RunShell(
      "tap-mysql -c tap.json --state state.json | target-sqlite -c target.json", sandbox_.Inside());
  ASSERT_EQ(resumed.code, 0) << resumed;
  EXPECT_EQ(sandbox_.Differences(), "");
}

INSTANTIATE_TEST_SUITE_P(, Signalled, testing::Values(SIGKILL, SIGTERM, SIGINT),
                         [](const auto& signal) { return sigabbrev_np(signal.param); });

TEST(Pipe, KilledReplacementLeavesTheOldTable) {
  Sandbox sandbox;
  CreateOrders(sandbox);
  sandbox.ConfigureTap(R"({"replication_method": "FULL_TABLE"})");
  ASSERT_TRUE(sandbox.Sync().Succeeded());
  sandbox.source().Execute("UPDATE orders SET note = 'new'; DELETE FROM orders WHERE id < 10");
  Relay relay(sandbox);
  relay.PassRecords(kOrders - 100);
  relay.Kill();
  EXPECT_EQ(sandbox.Copy().Text("SELECT count(*) FROM orders WHERE note <> 'new'"),
            std::to_string(kOrders));
  EXPECT_TRUE(Recovers(sandbox));
}

TEST(Pipe, TapSaysThatItsReaderHasGone) {
  Sandbox sandbox;
  CreateOrders(sandbox);
  Process tap(Sandbox::Tap(), sandbox.Inside("", Output::kPiped));
  ASSERT_TRUE(tap.ReadLine());
  tap.CloseOutput();
  const Outcome outcome = tap.Wait();
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("has ended"));
}

TEST(Pipe, InputThatEndsAnywhereEarlyFailsTheTarget) {
  Sandbox sandbox;
  CreateOrders(sandbox, 3);
  ASSERT_TRUE(sandbox.Sync().Succeeded());
  sandbox.source().Execute("UPDATE orders SET note = 'new'; DELETE FROM orders WHERE id = 2");
  const std::string messages =
      RunCommand(Sandbox::Tap({"--state", "-"}), sandbox.Inside(sandbox.State())).out;
  ASSERT_EQ(RecordsOf(messages, "orders").size(), 2);

  for (std::size_t line = 0; line < messages.size(); line = messages.find('\n', line) + 1) {
    for (const std::size_t size : {line, line + 30, messages.find('\n', line) - 1}) {
      const Outcome outcome =
          RunCommand(Sandbox::Target(), sandbox.Inside(messages.substr(0, size)));
      EXPECT_EQ(outcome.code, 1) << "after " << size << " bytes: " << outcome;
      EXPECT_NE(outcome.err, "");
    }
  }
  EXPECT_TRUE(Recovers(sandbox));
}

TEST(Overlap, SecondRunIsTurnedAway) {
  Sandbox sandbox;
  CreateOrders(sandbox);
  Relay first(sandbox);
  first.PassRecords(1);
  first.PassCommit();
  const SyncOutcome second = sandbox.Sync();
  EXPECT_EQ(second.target.code, 75) << second;
  EXPECT_TRUE(first.Finish().Succeeded());
  EXPECT_EQ(sandbox.Differences(), "");
}

TEST(Overlap, OlderRunThatLandsLastLeavesNoStaleRow) {
  Sandbox sandbox;
  CreateOrders(sandbox, 3);
  sandbox.ConfigureTap(R"({"key": "u"})");
  ASSERT_TRUE(sandbox.Sync().Succeeded());
  const std::string older =
      RunCommand(Sandbox::Tap({"--state", "-"}), sandbox.Inside(sandbox.State())).out;
  sandbox.source().Execute(
      "UPDATE orders SET note = 'new', u = '2021-01-01' WHERE id = 3;"
      "INSERT INTO orders VALUES (4, '', '2022-01-01')");
  ASSERT_TRUE(sandbox.Sync().Succeeded());
  RunCommand(Sandbox::Target(), sandbox.Inside(older));
  EXPECT_TRUE(Recovers(sandbox));
}

}  // namespace
}  // namespace singer::test
