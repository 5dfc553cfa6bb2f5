// A file of format 1, which write-format-1 made with the programs of that release.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "common/io.h"
#include "tests/support/sandbox.h"

namespace singer::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Format1 : public testing::Test {
 protected:
  Format1() {
    EXPECT_EQ(Shell("gunzip <'" + SourcePath("tests/migration/format-1.db.gz") + "' >copy.db").code,
              0);
  }

  [[nodiscard]] Outcome Shell(const std::string& script, const std::string& input = "") const {
    return RunShell(script, {.input = input, .folder = folder_.path()});
  }

  [[nodiscard]] Sqlite Copy() const { return Sqlite(folder_ / "copy.db"); }
  [[nodiscard]] std::string Query(const std::string& sql) const { return Copy().Text(sql); }

  // All but the history of runs.
  [[nodiscard]] std::string Content() const {
    return Shell(
               "sqlite3 copy.db 'PRAGMA integrity_check' .dump | grep -v 'INTO _singer_runs' | "
               "cksum")
        .out;
  }

  // So many rows that their migration takes a while, and much room.
  void Enlarge() const {
    Copy().Execute(
        "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 200000) "
        "INSERT INTO visits SELECT 'page', i, '2024-03-05T10:20:30+00:00' FROM n");
  }

  static constexpr const char* kAnyState = "{\"type\":\"STATE\",\"value\":{}}\n";
  TempFolder folder_;
};

// The file's bookmarks name the database, so it needs a server of its own.
class Format1WithItsSource : public Format1 {
 protected:
  Format1WithItsSource() {
    source_.Execute("CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop;" +
                    ReadFile(SourcePath("tests/migration/source.sql"), "source"));
    source_.Execute("CREATE USER reader; GRANT SELECT ON shop.* TO reader");
    folder_.Write("target.json", R"({"database": "copy.db", "table_names": {"mine": "mine"}})");
  }

  [[nodiscard]] std::string Tap() const {
    return fmt::format("tap-mysql -c '{}' --url mysql://reader@127.0.0.1:{}/shop",
                       SourcePath("tests/migration/tap.json"), server_.port());
  }

  [[nodiscard]] Outcome Sync() const {
    return Shell("target-sqlite -c target.json --print-state | " + Tap() +
                 " --state - | target-sqlite -c target.json");
  }

  [[nodiscard]] Outcome Verify() const {
    return Shell(Tap() +
                 " --full-refresh --select '!readings' | target-sqlite -c target.json --verify");
  }

  Server server_;
  Sql source_{server_};
};

TEST_F(Format1WithItsSource, IsReadAsItIs) {
  const std::string before = folder_.Read("copy.db");
  EXPECT_THAT(Shell("target-sqlite -c target.json --print-state").out,
              HasSubstr(R"("replication_key_value":"2024-03-31T23:59:59+00:00")"));
  EXPECT_THAT(Shell("target-sqlite -c target.json --status").out, HasSubstr("payments"));
  EXPECT_EQ(Verify().code, 0) << Verify();
  source_.Execute("UPDATE payments SET amt = amt + 0.00000001, country = 'DE' WHERE id = 2");
  EXPECT_THAT(Verify().out, HasSubstr("different in amt, country: id=2"));
  EXPECT_TRUE(folder_.Read("copy.db") == before);
}

TEST_F(Format1WithItsSource, GoesOnWithTheServersAnswersAndAllThatItHeld) {
  const std::string history = Query("SELECT * FROM _singer_table_runs");
  const Outcome outcome = Sync();
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("copy.db is now in format 2"));
  EXPECT_THAT(outcome.err, HasSubstr("0 tables changed"));
  // The file's plans hold MariaDB's names for types, so from MySQL all is read again.
  EXPECT_THAT(outcome.err, HasSubstr(Server::IsMysql() ? "10 rows" : "7 rows"));
  EXPECT_EQ(Verify().code, 0) << Verify();
  for (const char* sql : {"SELECT id FROM payments WHERE paid_at BETWEEN '2024-03-01 00:00:00' AND "
                          "'2024-03-31 23:59:59' ORDER BY amt",
                          "SELECT code, count(*) FROM payments JOIN countries ON code = country "
                          "GROUP BY code ORDER BY code",
                          "SELECT id, hash, paid_at FROM payments WHERE amt < 0",
                          "SELECT text_like_a_time FROM payments WHERE took = '10:00:00'",
                          "SELECT at FROM visits WHERE page = 'HOME'", "SELECT * FROM mine"}) {
    EXPECT_EQ(Query(sql), source_.Text(sql)) << sql;
  }
  EXPECT_EQ(Query("SELECT * FROM readings WHERE sensor = 'A' ORDER BY rowid"),
            "A|2020-01-01 00:00:00|0|9\na|2024-03-05 10:20:30|1|9\n"
            "a|2024-03-05 10:20:30.500000|2|9\na|2020-01-01 00:00:00|0|NULL");
  EXPECT_EQ(Query("SELECT note, v.paid_at FROM payments JOIN my_view v USING (id) WHERE id = 1"),
            "mine|2024-03-01 00:00:00");
  EXPECT_EQ(Query("SELECT name FROM pragma_index_list('payments') WHERE name != 'payments.country' "
                  "ORDER BY 1"),
            "my_index\npayments.by_time");
  EXPECT_EQ(Query("SELECT * FROM _singer_table_runs WHERE +run <= 4"), history);
  EXPECT_EQ(Query("PRAGMA integrity_check") + Query("PRAGMA foreign_key_check"), "ok");

  source_.Execute("UPDATE payments SET amt = 8 WHERE id = 3; UPDATE mine SET v = 2");
  EXPECT_THAT(Sync().err, Not(HasSubstr("format")));
  EXPECT_EQ(Query("SELECT * FROM audit ORDER BY 1"), "UPDATE mine\nUPDATE payments");
}

TEST_F(Format1, IsMigratedWholeWhateverTheRunBrings) {
  EXPECT_EQ(Shell("target-sqlite -d copy.db --state-id third", kAnyState).code, 0);
  EXPECT_EQ(Query("SELECT version FROM _singer_ledger"), "2");
  EXPECT_EQ(Query("SELECT * FROM dropped"),
            "1|123456789.12345678|2020-01-01 12:00:00|123456789.12345678");
  EXPECT_EQ(Query("SELECT typeof(amt) FROM dropped"), "real");
  EXPECT_EQ(Query("SELECT founded FROM theirs"), "1949-05-23T00:00:00+00:00");
  EXPECT_EQ(Shell("target-sqlite -d copy.db --state-id other --print-state").out,
            "{\"page\": 2}\n");
}

TEST_F(Format1, KeepsItsBookmarks) {
  const std::string state = Shell("target-sqlite -d copy.db --print-state").out;
  for (const char* id : {"countries", "payments", "readings", "visits"}) {
    EXPECT_THAT(state,
                HasSubstr(Query(fmt::format("SELECT '\"{0}\":' || (value -> '$.bookmarks.{0}') "
                                            "FROM _singer_states WHERE value -> '$.x-sync' NOTNULL",
                                            id))));
  }
  EXPECT_EQ(Shell("target-sqlite -d copy.db --state-id third", kAnyState).code, 0);
  EXPECT_EQ(Shell("target-sqlite -d copy.db --print-state").out, state);
}

TEST_F(Format1, DropsTheBookmarkOfATableThatLackedKeys) {
  Copy().Execute("UPDATE _singer_checkpoints SET lacks_keys = 1 WHERE read_id = 'payments'");
  EXPECT_EQ(Shell("target-sqlite -d copy.db --state-id third", kAnyState).code, 0);
  EXPECT_THAT(Shell("target-sqlite -d copy.db --print-state").out,
              testing::AllOf(HasSubstr(R"("visits":)"), Not(HasSubstr(R"("payments":{)"))));
}

TEST_F(Format1, AnotherTapsLongNumbersFollowWithItsSchema) {
  const std::string schema =
      R"({"type":"SCHEMA","stream":"other","key_properties":["id"],)"
      R"("schema":{"properties":{"id":{"type":"integer"},"n":{"type":"number"}}}})"
      "\n";
  EXPECT_EQ(Shell("target-sqlite -d copy.db --state-id other", schema).code, 0);
  EXPECT_EQ(Query("SELECT n, n__exact, at FROM other ORDER BY n"),
            "-0.12345678901234568|-0.12345678901234567890123|2024-03-05T10:20:30Z\n500|NULL|NULL");
}

TEST_F(Format1, NamesWhatTheUserMustChange) {
  Copy().Execute("CREATE VIEW march AS SELECT * FROM payments WHERE paid_at >= '2024-03-01T00:00'");
  EXPECT_THAT(Shell("target-sqlite -d copy.db", kAnyState).err, HasSubstr("Change them: march."));
}

TEST_F(Format1, StaysWholeIfTheUsersIndexCannotBeMadeAgain) {
  EXPECT_EQ(Shell("sqlite3 copy.db \"CREATE INDEX odd ON visits (page REGEXP 'o')\"").code, 0);
  const std::string before = Content();
  EXPECT_THAT(Shell("target-sqlite -d copy.db", kAnyState).err,
              HasSubstr(R"("odd" cannot be made again. Drop it)"));
  EXPECT_EQ(Content(), before);
}

TEST_F(Format1, StaysWholeOnAFullDisk) {
  Enlarge();
  const std::string before = Content();
  const Outcome outcome = Shell("ulimit -f 4000; target-sqlite -d copy.db", kAnyState);
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("disk"));
  EXPECT_EQ(Content(), before);
  EXPECT_EQ(Shell("target-sqlite -d copy.db", kAnyState).code, 0);
  EXPECT_EQ(Query("SELECT count(*) FROM visits WHERE at = '2024-03-05 10:20:30'"), "200002");
}

TEST_F(Format1, StaysWholeAfterAKill) {
  Enlarge();
  const std::string before = Content();
  Process target({"target-sqlite", "-d", folder_ / "copy.db"}, {.input = kAnyState});
  // That is said of payments, and the large table comes later.
  ASSERT_TRUE(Eventually([&] { return target.Err().contains("payments.amt"); }));
  target.Signal(SIGKILL);
  EXPECT_EQ(target.Wait().code, 128 + SIGKILL);
  EXPECT_EQ(Content(), before);
}

}  // namespace
}  // namespace singer::test
