// The server goes away, or cuts a read short.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <thread>

#include "tests/faults/orders.h"
#include "tests/support/relay.h"

namespace singer::test {
namespace {

// `what` is QUERY or CONNECTION.
void KillTheRead(Sandbox& sandbox, const std::string& what) {
  const std::vector<std::string> ids = sandbox.source().Lines(fmt::format(
      "SELECT id FROM information_schema.processlist WHERE user = '{}' AND command <> 'Sleep'",
      sandbox.name()));
  ASSERT_FALSE(ids.empty()) << "The server is no longer sending.";
  for (const std::string& id : ids) sandbox.source().Execute(fmt::format("KILL {} {}", what, id));
}

class CutRead : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { CreateOrders(sandbox_, kOrders, kWideRow); }

  Sandbox sandbox_;
};

TEST_P(CutRead, IsNeverTakenForTheEndOfTheTable) {
  sandbox_.ConfigureTap(R"({"replication_method": "FULL_TABLE", "retries": 0})");
  ASSERT_TRUE(sandbox_.Sync().Succeeded());
  Relay relay(sandbox_, {"--full-refresh"});
  relay.PassRecords(100);
  KillTheRead(sandbox_, GetParam());
  const SyncOutcome outcome = relay.Finish();
  EXPECT_NE(outcome.tap.code, 0) << outcome;
  EXPECT_EQ(outcome.target.code, outcome.tap.code) << outcome;
  EXPECT_THAT(outcome.tap.err, testing::HasSubstr("orders"));
  EXPECT_EQ(sandbox_.Differences(), "");
}

TEST_P(CutRead, OfAFirstLoadLosesNothing) {
  Relay relay(sandbox_);
  relay.PassRecords(100);
  KillTheRead(sandbox_, GetParam());
  const SyncOutcome outcome = relay.Finish();
  EXPECT_EQ(outcome.target.code, outcome.tap.code) << outcome;
  if (outcome.Succeeded()) EXPECT_EQ(sandbox_.Differences(), "");
  EXPECT_TRUE(Recovers(sandbox_));
}

INSTANTIATE_TEST_SUITE_P(, CutRead, testing::Values("QUERY", "CONNECTION"),
                         [](const auto& what) { return what.param; });

TEST(Retry, DoublesNoRowOfATableWithoutAKey) {
  Sandbox sandbox;
  CreateOrders(sandbox, kOrders, kWideRow);
  sandbox.source().Execute("ALTER TABLE orders DROP PRIMARY KEY");
  Relay relay(sandbox);
  relay.PassRecords(100);
  KillTheRead(sandbox, "CONNECTION");
  const SyncOutcome outcome = relay.Finish();
  ASSERT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_EQ(sandbox.Differences(), "");
}

TEST(Retry, CarriesOnAfterARestart) {
  Server server;
  Sandbox sandbox(server);
  CreateOrders(sandbox, kOrders, kWideRow);
  Relay relay(sandbox);
  relay.PassRecords(100);
  sandbox.RestartServer();
  sandbox.source().Execute("UPDATE orders SET note = 'new' WHERE id IN (1, 24000)");
  const SyncOutcome outcome = relay.Finish();
  ASSERT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_THAT(outcome.tap.err, testing::HasSubstr("warning"));
  EXPECT_TRUE(Recovers(sandbox));
}

TEST(Retry, GivesUpWithExitCode75) {
  Server server;
  Sandbox sandbox(server);
  CreateOrders(sandbox, kOrders, kWideRow);
  sandbox.ConfigureTap(R"({"retries": 1})");
  Relay relay(sandbox);
  relay.PassRecords(100);
  server.Stop();
  for (const SyncOutcome& outcome : {relay.Finish(), sandbox.Sync()}) {
    EXPECT_EQ(outcome.tap.code, 75) << outcome;
    EXPECT_EQ(outcome.target.code, 75) << outcome;
    EXPECT_THAT(outcome.tap.err, testing::HasSubstr("127.0.0.1"));
  }
  sandbox.RestartServer();
  EXPECT_TRUE(Recovers(sandbox));
}

TEST(Stall, DoesNotMakeTheServerDropTheRead) {
  Server server({"--net-write-timeout=1", "--net-read-timeout=1", "--wait-timeout=1"});
  Sandbox sandbox(server);
  sandbox.source().Execute("SET wait_timeout = 600, net_write_timeout = 600");
  CreateOrders(sandbox, kOrders, kWideRow);
  sandbox.ConfigureTap(R"({"retries": 0})");
  Relay relay(sandbox);
  relay.PassRecords(100);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  const SyncOutcome outcome = relay.Finish();
  ASSERT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_EQ(sandbox.Differences(), "");
}

}  // namespace
}  // namespace singer::test
