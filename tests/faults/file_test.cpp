// The SQLite file cannot be written.

#include <gmock/gmock.h>

#include <thread>

#include "tests/faults/orders.h"
#include "tests/support/relay.h"

namespace singer::test {
namespace {

// A limit on the size of files stands in for a full disk, which only root could mount.
Outcome SyncWithRoomFor(const Sandbox& sandbox, int kibibytes) {
  return RunShell(
      "target-sqlite -c target.json --print-state | tap-mysql -c tap.json --state - |"
      "(ulimit -f " +
          std::to_string(kibibytes) + "; exec target-sqlite -c target.json)",
      sandbox.Inside());
}

TEST(FullDisk, DuringAFirstLoad) {
  Sandbox sandbox;
  CreateOrders(sandbox, 2 * kOrders);
  for (const int kibibytes : {8, 1000, 5000}) {
    const Outcome outcome = SyncWithRoomFor(sandbox, kibibytes);
    EXPECT_EQ(outcome.code, 1) << outcome;
    EXPECT_THAT(outcome.err, testing::HasSubstr("disk"));
  }
  EXPECT_TRUE(Recovers(sandbox));
}

TEST(FullDisk, DuringAnUpdateKeepsTheOldRowsAndState) {
  Sandbox sandbox;
  CreateOrders(sandbox, 5000);
  ASSERT_TRUE(sandbox.Sync().Succeeded());
  const std::string state = sandbox.State();
  sandbox.source().Execute("UPDATE orders SET note = REPEAT('y', 1000)");
  const Outcome outcome = SyncWithRoomFor(sandbox, 2000);
  EXPECT_EQ(outcome.code, 1) << outcome;
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(sandbox.State(), state);
  EXPECT_EQ(sandbox.Copy().Text("SELECT max(length(note)) FROM orders"), "100");
  EXPECT_TRUE(Recovers(sandbox));
}

TEST(FullDisk, UnderEitherProgramsOutput) {
  Sandbox sandbox;
  CreateOrders(sandbox, 3);
  for (const char* line : {"tap-mysql -c tap.json >/dev/full",
                           "tap-mysql -c tap.json | target-sqlite -c target.json >/dev/full"}) {
    const Outcome outcome = RunShell(line, sandbox.Inside());
    EXPECT_EQ(outcome.code, 1) << line;
    EXPECT_THAT(outcome.err, testing::HasSubstr("No space left"));
  }
  EXPECT_TRUE(Recovers(sandbox));
}

class LockedFile : public testing::Test {
 protected:
  void SetUp() override {
    CreateOrders(sandbox_, 3);
    ASSERT_TRUE(sandbox_.Sync().Succeeded());
    sandbox_.source().Execute("INSERT INTO orders (id) VALUES (4)");
  }

  Sandbox sandbox_;
  Sqlite other_ = sandbox_.Copy();
};

TEST_F(LockedFile, IsWaitedFor) {
  other_.Execute("BEGIN IMMEDIATE");
  const std::jthread writer([&] {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    other_.Execute("COMMIT");
  });
  const SyncOutcome outcome = sandbox_.Sync();
  ASSERT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_EQ(sandbox_.Differences(), "");
}

TEST_F(LockedFile, PastTheTimeoutGivesExitCode75AndNoState) {
  sandbox_.ConfigureTarget(R"({"busy_timeout": "100 ms"})");
  other_.Execute("BEGIN IMMEDIATE");
  const SyncOutcome outcome = sandbox_.Sync();
  EXPECT_EQ(outcome.target.code, 75) << outcome;
  EXPECT_EQ(outcome.target.out, "");
  EXPECT_THAT(outcome.target.err, testing::HasSubstr("busy_timeout"));
  other_.Execute("COMMIT");
  EXPECT_TRUE(Recovers(sandbox_));
}

TEST_F(LockedFile, ByAReaderHoldsNothingUp) {
  other_.Execute("BEGIN; SELECT * FROM orders");
  EXPECT_TRUE(Recovers(sandbox_));
  EXPECT_EQ(other_.Text("SELECT count(*) FROM orders"), "3");
}

}  // namespace
}  // namespace singer::test
