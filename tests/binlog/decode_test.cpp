#include <gmock/gmock.h>

#include "common/text.h"
#include "tap-mysql/binlog/decode/log_reader.h"

namespace tap::binlog {
namespace {

using Kind = Statement::Kind;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string Bytes(std::uint64_t number, int count) {
  std::string bytes;
  for (int i = 0; i < count; ++i) bytes += static_cast<char>(number >> (8 * i));
  return bytes;
}

std::string EventOf(int type, const std::string& body, std::uint32_t end = 0, int flags = 0) {
  return Bytes(0, 4) + Bytes(type, 1) + Bytes(1, 4) + Bytes(kHeaderBytes + body.size(), 4) +
         Bytes(end, 4) + Bytes(flags, 2) + body;
}

bool Redefines(std::string_view sql, const std::string& table) {
  const Statement statement = ClassifyStatement({"shop", sql});
  return statement.kind == Kind::kDefinition &&
         std::ranges::any_of(statement.tables,
                             [&](const TableName& name) { return name.MayBe("shop", table); });
}

TEST(Statement, FindsTheTableHoweverItIsWritten) {
  for (const char* sql :
       {"truncate ORDERS", "# why\n-- so\nTRUNCATE /* a.b */ TABLE `shop` . `orders`",
        "/*!40000 ALTER TABLE orders DISABLE KEYS */",
        "ALTER IGNORE TABLE IF EXISTS \"orders\" FORCE",
        "ALTER TABLE x COMMENT 'it\\'s', RENAME TO orders", "DROP TABLE IF EXISTS a, orders",
        "ALTER TABLE x EXCHANGE PARTITION p WITH TABLE orders", "RENAME TABLE a TO b, c TO orders",
        "SET STATEMENT lock_wait_timeout=1 FOR ALTER TABLE orders FORCE", "DROP SCHEMA shop",
        "CREATE OR REPLACE TABLE orders (id INT)", "DROP INDEX `PRIMARY` ON orders"}) {
    EXPECT_TRUE(Redefines(sql, "orders")) << sql;
  }
  EXPECT_TRUE(Redefines("TRUNCATE `a``b`", "a`b"));
  EXPECT_TRUE(Redefines("TRUNCATE caf\xE9", "café"));
}

TEST(Statement, LeavesOtherTablesAlone) {
  for (const char* sql :
       {"TRUNCATE other.orders", "ALTER TABLE x ADD orders INT", "DROP TEMPORARY TABLE orders",
        "ALTER TABLE x RENAME COLUMN a TO orders", "CREATE TABLE x LIKE orders",
        "ANALYZE TABLE orders", "CREATE INDEX i ON orders (a)", "GRANT SELECT ON orders TO u",
        "DROP DATABASE orders"}) {
    EXPECT_FALSE(Redefines(sql, "orders")) << sql;
    EXPECT_NE(ClassifyStatement({"shop", sql}).kind, Kind::kWrite) << sql;
  }
}

TEST(Statement, TakesWhatItDoesNotKnowForAWrite) {
  for (const char* sql : {"UPDATE x SET a = 1", "ANALYZE DELETE FROM x", "SELECT `shop`.`f`(1)",
                          "WITH a AS (SELECT 1) DELETE FROM x"}) {
    EXPECT_EQ(ClassifyStatement({"shop", sql}).kind, Kind::kWrite) << sql;
  }
  EXPECT_EQ(ClassifyStatement({"", "INSERT INTO mysql.rds_heartbeat2 VALUES (1)"}).kind,
            Kind::kHarmless);
}

TEST(GtidSet, KeepsEveryServerAndJoinsRuns) {
  const std::string a = "00000000-0000-0000-0000-00000000000a";
  const std::string b = "00000000-0000-0000-0000-00000000000b";
  const GtidSet given = GtidSet::Parse(a + ":1-3:5:tag:7,\n" + b + ":1-9").value();
  GtidSet grown = given;
  grown.AddMysql(std::string(15, '\0') + "\x0A", 4);
  EXPECT_EQ(grown.Text(), a + ":1-5," + a + ":tag:7," + b + ":1-9");
  EXPECT_TRUE(grown.Contains(given));
  EXPECT_FALSE(given.Contains(grown));
  EXPECT_FALSE(GtidSet::Parse("0-1-9").value().Contains(GtidSet::Parse("0-1-9,1-1-1").value()));
  EXPECT_FALSE(GtidSet::Parse("0-1"));
}

TEST(LogReader, StopsAtAnUnknownEventUnlessItMayBeSkipped) {
  LogListener deaf;
  LogReader reader({}, deaf);
  reader.Read(EventOf(200, "", 0, 0x80));
  EXPECT_THAT([&] { reader.Read(EventOf(200, "")); },
              ThrowsMessage<BadEvent>(HasSubstr("type 200")));
}

TEST(LogReader, NoticesAWrongChecksum) {
  LogListener deaf;
  LogReader reader({}, deaf);
  reader.Read(EventOf(15, Bytes(4, 2) + Bytes(1, 1) + Bytes(0, 4)));
  EXPECT_THAT([&] { reader.Read(EventOf(16, Bytes(1, 8) + Bytes(0, 4))); },
              ThrowsMessage<BadEvent>(HasSubstr("checksum")));
}

TEST(LogReader, CountsPastFourGibibytes) {
  LogListener deaf;
  LogReader reader({{"binlog.000001", UINT32_MAX - 9}}, deaf);
  reader.Read(EventOf(16, Bytes(1, 8), 17));
  EXPECT_EQ(reader.position().point.offset, (1ULL << 32) + 17);
  EXPECT_LT((LogPoint{"binlog.999999", 9}), (LogPoint{"binlog.1000000", 4}));
}

TEST(TableMap, RefusesARowThatTakesNoBytes) {
  ByteReader images("x");
  Image image;
  EXPECT_THROW(CutImage({"", "", {{LoggedType::kTiny, 0, 1}}}, std::string(1, '\0'), images, image),
               BadEvent);
}

}  // namespace
}  // namespace tap::binlog
