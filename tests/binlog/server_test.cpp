#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/text.h"
#include "tests/binlog/logged.h"
#include "tests/support/relay.h"
#include "tests/support/sandbox.h"

namespace singer::test {
namespace {

using testing::HasSubstr;
using testing::Not;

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
