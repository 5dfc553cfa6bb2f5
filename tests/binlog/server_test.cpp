#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "common/text.h"
#include "tests/support/relay.h"
#include "tests/support/sandbox.h"

namespace singer::test {
namespace {

using testing::HasSubstr;
using testing::Not;

void UseTheLog(Sandbox& sandbox) {
  sandbox.Grant("REPLICATION SLAVE, REPLICATION CLIENT");
  sandbox.ConfigureTap(R"({"replication_method": "LOG_BASED"})");
}

// Returns what the tap said.
std::string SyncAndCompare(Sandbox& sandbox) {
  const SyncOutcome outcome = sandbox.Sync();
  EXPECT_TRUE(outcome.Succeeded()) << outcome;
  EXPECT_EQ(sandbox.Differences(), "");
  return outcome.tap.err;
}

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

  SyncOutcome Stop() {
    tap_.Signal(SIGTERM);
    return {tap_.Wait(), target_.Wait()};
  }

 private:
  Sandbox& sandbox_;
  Process tap_;
  Process target_;
};

TEST(Charsets, EveryOneGivesWhatASelectGives) {
  Sandbox sandbox;
  UseTheLog(sandbox);
  Sql& source = sandbox.source();
  std::string columns;
  std::string samples;
  std::string codes;
  for (const std::string& line :
       source.Lines("SELECT character_set_name, maxlen FROM information_schema.character_sets "
                    "WHERE character_set_name <> 'binary'")) {
    const std::string name = Split(line, '|')[0];
    columns += fmt::format(", `{0}` TEXT CHARSET {0}, fixed_{0} CHAR(40) CHARSET {0}", name);
    samples += fmt::format(", CONVERT(@sample USING {0}), CONVERT(@sample USING {0})", name);
    // Every byte, and in the others a row of their codes.
    const bool single = line.ends_with("|1");
    codes += fmt::format(", CONVERT({} USING {}), ''",
                         single ? "CHAR(n)" : "CHAR(0x4E00 + n * 121 USING utf16)", name);
  }
  source.Execute("SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY" + columns +
                 ") ENGINE = MyISAM");
  SyncAndCompare(sandbox);
  source.Execute("SET @sample = 'a\\\\~{[ é€ßЖשğ中文ｱ表①丂한🍋 \\0z '; INSERT INTO t SELECT -1" +
                 samples + "; INSERT INTO t SELECT n" + codes + " FROM " + Numbers(0, 255));
  EXPECT_THAT(SyncAndCompare(sandbox), Not(HasSubstr("again")));
}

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

// The sandbox's server is the primary.
class Failover : public testing::Test {
 protected:
  void Replicate() {
    const std::string& port = primary_.port();
    Sql(replica_).Execute(
        Server::IsMysql()
            ? "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = " + port +
                  ", SOURCE_USER = 'copier', SOURCE_AUTO_POSITION = 1; START REPLICA"
            : "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = " + port +
                  ", MASTER_USER = 'copier', MASTER_USE_GTID = slave_pos; START REPLICA");
  }

  void AwaitReplica(const std::string& count) {
    ASSERT_TRUE(Eventually([&] {
      try {
        return Sql(replica_, sandbox_.name()).Text("SELECT count(*) FROM t") == count;
      } catch (const SqlError&) {
        return false;  // The table has not arrived.
      }
    }));
  }

  SyncOutcome SyncFrom(const Server& server) {
    sandbox_.ConfigureTap(
        fmt::format(R"({{"replication_method": "LOG_BASED", "url": "{}"}})",
                    ReplaceAll(sandbox_.url(), ":" + primary_.port(), ":" + server.port())));
    SyncOutcome outcome = sandbox_.Sync();
    EXPECT_TRUE(outcome.Succeeded()) << outcome;
    return outcome;
  }

  Server primary_;
  Server replica_{{"--log-slave-updates"}};
  Sandbox sandbox_{primary_};
};

TEST_F(Failover, IsFollowedByGtidOrElseNoticed) {
  UseTheLog(sandbox_);
  Sql& source = sandbox_.source();
  source.Execute(
      "CREATE USER copier; GRANT REPLICATION SLAVE ON *.* TO copier;"
      "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
  Sql(replica_).Execute("FLUSH BINARY LOGS");
  Replicate();
  SyncFrom(primary_);
  source.Execute("INSERT INTO t VALUES (2)");
  AwaitReplica("2");
  Sql(replica_, sandbox_.name()).Execute("STOP REPLICA; INSERT INTO t VALUES (3)");
  EXPECT_THAT(ValuesOf(SyncFrom(replica_).tap.out, "t", "id"), testing::ElementsAre("2", "3"));
  EXPECT_THAT(RecordsOf(SyncFrom(replica_).tap.out, "t"), testing::IsEmpty());

  // The old primary lacks a row that the copy has.
  source.Execute("INSERT INTO t VALUES (4); INSERT INTO t VALUES (5)");
  EXPECT_THAT(SyncFrom(primary_).tap.err, HasSubstr("this is another server"));
  EXPECT_EQ(sandbox_.Differences(), "");
}

// A commit that waits for a semi-synchronous replica is in the log, but no SELECT sees it.
TEST(FirstLoad, MissesNoCommitThatIsLoggedButNotYetVisible) {
  Server server(Server::IsMysql()
                    ? Command{"--plugin-load-add=semisync_source.so", "--gtid-mode=OFF"}
                    : Command{});
  Sandbox sandbox(server);
  UseTheLog(sandbox);
  sandbox.source().Execute(
      std::string("CREATE TABLE t (id INT PRIMARY KEY);") +
      (Server::IsMysql()
           ? "SET GLOBAL rpl_semi_sync_source_timeout = 1500, GLOBAL rpl_semi_sync_source_enabled "
             "= ON"
           : "SET GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC, GLOBAL "
             "rpl_semi_sync_master_timeout = 1500, GLOBAL rpl_semi_sync_master_enabled = ON"));
  const std::string before = sandbox.source().Text("SHOW BINARY LOGS");
  Process writer({"mariadb", "--no-defaults", "-S", server.socket(), "-u", "root", sandbox.name(),
                  "-e", "INSERT INTO t VALUES (1)"});
  ASSERT_TRUE(Eventually([&] { return sandbox.source().Text("SHOW BINARY LOGS") != before; }));
  EXPECT_TRUE(sandbox.Sync().Succeeded());
  EXPECT_EQ(writer.Wait().code, 0);
  SyncAndCompare(sandbox);
}

}  // namespace
}  // namespace singer::test
