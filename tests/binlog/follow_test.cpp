#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "tests/binlog/logged.h"

namespace singer::test {
namespace {

using testing::HasSubstr;

class Follower {
 public:
  explicit Follower(Sandbox& sandbox)
      : sandbox_(sandbox),
        tap_(Sandbox::Tap({"--state", "-", "--follow"}),
             sandbox.Inside(sandbox.State(), Output::kPiped)),
        target_(Sandbox::Target(), sandbox.Inside(), tap_) {}

  [[nodiscard]] Process& tap() { return tap_; }

  [[nodiscard]] bool Shows(const std::string& sql, const std::string& expected) {
    return Eventually([&] {
      try {
        return !target_.Out().empty() && sandbox_.Copy().Text(sql) == expected;
      } catch (const std::runtime_error&) {
        return false;  // The table has not arrived.
      }
    });
  }

  // Fails the test unless both programs end by themselves.
  SyncOutcome Ends() {
    EXPECT_TRUE(Eventually([&] { return !tap_.Running() && !target_.Running(); }));
    return Stop();
  }

  SyncOutcome Stop() {
    tap_.Signal(SIGTERM);
    return {tap_.Wait(), target_.Wait()};
  }

 private:
  Sandbox& sandbox_;
  Process tap_;
  Process target_;
};

TEST(Follow, KeepsUpThroughDefinitionsAndARestartAndStopsCleanly) {
  Server server;
  Sandbox sandbox(server);
  sandbox.Grant("REPLICATION SLAVE, REPLICATION CLIENT");
  sandbox.ConfigureTap(
      R"({"tables": {"w": {"replication_method": "FULL_TABLE", "every": "1 s"}}})");
  sandbox.source().Execute(
      "CREATE TABLE t (id INT PRIMARY KEY); CREATE VIEW w AS SELECT count(*) AS n FROM t");
  Follower follower(sandbox);
  ASSERT_TRUE(follower.Shows("SELECT count(*) FROM t", "0")) << follower.tap().Err();
  sandbox.source().Execute("INSERT INTO t VALUES (1)");
  EXPECT_TRUE(follower.Shows("SELECT id, n FROM t, w", "1|1"));
  sandbox.source().Execute(
      "ALTER TABLE t ADD v INT DEFAULT 7; CREATE TABLE new (x INT); INSERT INTO new VALUES (3)");
  EXPECT_TRUE(follower.Shows("SELECT v, x FROM t, new", "7|3"));
  sandbox.source().Execute(
      "CREATE TABLE t2 LIKE t; INSERT INTO t2 VALUES (2, 7); RENAME TABLE t TO old, t2 TO t; DROP "
      "TABLE old");
  EXPECT_TRUE(follower.Shows("SELECT id FROM t", "2"));
  sandbox.RestartServer();
  sandbox.source().Execute("DROP TABLE new; UPDATE t SET v = 8");
  EXPECT_TRUE(follower.Shows("SELECT v FROM t", "8"));
  const SyncOutcome outcome = follower.Stop();
  EXPECT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_THAT(outcome.target.out, HasSubstr(R"("run":"complete")"));
}

TEST(Follow, NeverShowsHalfATransaction) {
  Sandbox sandbox;
  UseTheLog(sandbox);
  sandbox.source().Execute(
      "CREATE TABLE a (id INT PRIMARY KEY, v INT); CREATE TABLE b (id INT PRIMARY KEY, v INT);"
      "INSERT INTO a SELECT n, 0 FROM " +
      Numbers(1, 500) + "; INSERT INTO b SELECT * FROM a");
  SyncAndCompare(sandbox);
  Follower follower(sandbox);
  const std::string sums = "SELECT (SELECT sum(v) FROM a) + sum(v), -min(v) >= 30 FROM b";
  EXPECT_TRUE(Eventually([&] {
    sandbox.source().Execute("BEGIN; UPDATE a SET v = v + 1; UPDATE b SET v = v - 1; COMMIT");
    const std::string seen = sandbox.Copy().Text(sums);
    EXPECT_THAT(seen, testing::StartsWith("0|"));
    return seen.ends_with("|1");
  }));
  const SyncOutcome outcome = follower.Stop();
  EXPECT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_THAT(sandbox.Copy().Text(sums), testing::StartsWith("0|"));
}

TEST(Memory, StaysFlatThroughALargeTransaction) {
  Sandbox sandbox;
  UseTheLog(sandbox);
  sandbox.source().Execute("CREATE TABLE t (id INT PRIMARY KEY, pad TEXT)");
  SyncAndCompare(sandbox);
  Follower follower(sandbox);
  if (Server::IsMysql()) sandbox.source().Execute("SET binlog_transaction_compression = ON");
  sandbox.source().Execute("INSERT INTO t SELECT n, REPEAT('x', 3000) FROM " + Numbers(1, 20000));
  ASSERT_TRUE(follower.Shows("SELECT count(*) FROM t", "20000"));
  EXPECT_LT(follower.tap().PeakMemory(), 40 << 20);
}

// Each leaves a follower with a table that it cannot keep current.
class Frozen : public testing::Test {
 protected:
  Frozen() {
    UseTheLog(sandbox_);
    sandbox_.source().Execute(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, u DATETIME); CREATE TABLE z (id INT PRIMARY "
        "KEY);"
        "INSERT INTO t SELECT n, 0, '2024-03-05' FROM " +
        Numbers(1, 5));
  }

  SyncOutcome FollowUntilFailure(const std::function<void()>& trouble) {
    Follower follower(sandbox_);
    EXPECT_TRUE(follower.Shows("SELECT count(*) FROM t", "5")) << follower.tap().Err();
    trouble();
    SyncOutcome outcome = follower.Ends();
    EXPECT_NE(outcome.tap.code, 0) << outcome;
    return outcome;
  }

  Sandbox sandbox_;
  TempFolder folder_;
};

TEST_F(Frozen, ByARefusalEndsTheLine) {
  sandbox_.ConfigureTap(
      R"({"tables": {"t": {"replication_method": "FULL_TABLE", "every": "1 s"}}})");
  sandbox_.ConfigureTarget(R"({"max_deletes": 2})");
  const SyncOutcome outcome =
      FollowUntilFailure([&] { sandbox_.source().Execute("DELETE FROM t"); });
  EXPECT_EQ(outcome.target.code, 1);
  EXPECT_THAT(outcome.target.err, HasSubstr("max_deletes is 2"));
  EXPECT_EQ(sandbox_.Copy().Text("SELECT count(*) FROM t"), "5");
}

TEST_F(Frozen, ByLackingKeysEndsTheLineAndTheNextRunHeals) {
  sandbox_.ConfigureTap(R"({"replication_method": "LOG_BASED", "tables": {"t":
      {"replication_key": "u", "detect_deletes": true, "every": "1 s"}}})");
  const SyncOutcome outcome = FollowUntilFailure(
      [&] { sandbox_.source().Execute("INSERT INTO t VALUES (6, 0, '2020-01-01')"); });
  EXPECT_EQ(outcome.target.code, 75) << outcome;
  SyncAndCompare(sandbox_);
}

TEST_F(Frozen, ByADropInTheCopyEndsTheLineAndTheNextRunHeals) {
  for (const char* drop : {"DROP TABLE t", "ALTER TABLE t DROP v"}) {
    const SyncOutcome outcome = FollowUntilFailure([&] { sandbox_.Copy().Execute(drop); });
    EXPECT_EQ(outcome.target.code, 75) << outcome;
    EXPECT_THAT(outcome.target.err, HasSubstr("was dropped from the copy"));
    SyncAndCompare(sandbox_);
  }
}

TEST_F(Frozen, ByARestoreEndsTheLineAndTheNextRunHeals) {
  const SyncOutcome outcome = FollowUntilFailure([&] {
    sandbox_.Copy().Execute("VACUUM INTO '" + (folder_ / "backup.db") + "'");
    sandbox_.source().Execute("UPDATE t SET v = 1");
    EXPECT_TRUE(Eventually([&] { return sandbox_.Copy().Text("SELECT min(v) FROM t") == "1"; }));
    Process({"sqlite3", "-cmd", ".timeout 5000", "copy.db", ".restore " + (folder_ / "backup.db")},
            sandbox_.Inside())
        .Wait();
  });
  EXPECT_THAT(outcome.target.err, HasSubstr("was restored from a backup"));
  SyncAndCompare(sandbox_);
}

TEST(Follow, PicksUpATableThatComesBack) {
  Sandbox sandbox;
  UseTheLog(sandbox);
  sandbox.source().Execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
  Follower follower(sandbox);
  ASSERT_TRUE(follower.Shows("SELECT id FROM t", "1"));
  sandbox.source().Execute("DROP TABLE t");
  ASSERT_TRUE(follower.Shows("SELECT outcome FROM _singer_table_runs", "gone"));
  sandbox.source().Execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (2)");
  EXPECT_TRUE(follower.Shows("SELECT id FROM t", "2"));
}

TEST(Follow, PicksUpATableThatIsGrantedAgain) {
  Sandbox sandbox;
  UseTheLog(sandbox);
  sandbox.source().Execute("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE z LIKE t");
  SyncAndCompare(sandbox);
  sandbox.source().Execute(
      fmt::format("REVOKE SELECT ON `{0}`.* FROM {0}; GRANT SELECT ON z TO {0}", sandbox.name()));
  Follower follower(sandbox);
  ASSERT_TRUE(follower.Shows("SELECT stream FROM _singer_table_runs WHERE outcome = 'gone'", "t"));
  sandbox.source().Execute("INSERT INTO t VALUES (1); GRANT SELECT ON t TO " + sandbox.name());
  EXPECT_TRUE(follower.Shows("SELECT id FROM t", "1"));
}

TEST(Follow, NamesTablesThatItDoesNotKeepAndLetsThemBeDropped) {
  Sandbox sandbox;
  UseTheLog(sandbox);
  sandbox.source().Execute(
      "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE gone LIKE t; CREATE TABLE out_ LIKE t");
  SyncAndCompare(sandbox);
  sandbox.ConfigureTap(R"({"replication_method": "LOG_BASED", "select": ["!out_"]})");
  Follower follower(sandbox);
  ASSERT_TRUE(follower.Shows("SELECT count(*) FROM gone", "0"));
  sandbox.source().Execute("DROP TABLE gone");
  ASSERT_TRUE(
      follower.Shows("SELECT count(*) FROM _singer_table_runs WHERE outcome = 'gone'", "1"));
  EXPECT_THAT(Process(Sandbox::Target({"--status"}), sandbox.Inside()).Wait().out,
              testing::AllOf(HasSubstr("gone is not kept"), HasSubstr("out_ is not kept")));
  sandbox.Copy().Execute("DROP TABLE gone");
  sandbox.source().Execute("INSERT INTO t VALUES (1)");
  EXPECT_TRUE(follower.Shows("SELECT id FROM t", "1"));
}

TEST(Follow, CountsDeletesByCommit) {
  Sandbox sandbox;
  UseTheLog(sandbox);
  sandbox.ConfigureTarget(R"({"max_deletes": 2})");
  sandbox.source().Execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT n FROM " +
                           Numbers(1, 8));
  Follower follower(sandbox);
  for (int left = 8; left > 3; --left) {
    ASSERT_TRUE(follower.Shows("SELECT count(*) FROM t", std::to_string(left)));
    sandbox.source().Execute("DELETE FROM t LIMIT 1");
  }
  ASSERT_TRUE(follower.Shows("SELECT count(*) FROM t", "3"));
  sandbox.source().Execute("DELETE FROM t");
  EXPECT_THAT(follower.Ends().target.err, HasSubstr("max_deletes is 2"));
  EXPECT_EQ(sandbox.Copy().Text("SELECT count(*) FROM t"), "3");
}

}  // namespace
}  // namespace singer::test
