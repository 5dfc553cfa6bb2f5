// Random tables of random types go through the real pipe, are changed, and go through again.

#include <fmt/core.h>

#include "common/text.h"
#include "tests/soak/method.h"
#include "tests/soak/random_columns.h"

namespace singer::test {
namespace {

class RandomTable {
 public:
  RandomTable(std::string name, Dice& dice)
      : name_(std::move(name)), dice_(dice), key_columns_(dice.Between(0, 3)) {
    for (int i = 0; i < key_columns_; ++i) columns_.push_back(AnyKeyColumn(dice));
    for (int i = dice.Between(1, 12); i > 0; --i) columns_.push_back(AnyColumn(dice));
  }

  // `changed` is a replication key. `n` picks rows to edit.
  [[nodiscard]] std::string Create() const {
    std::vector<std::string> parts;
    std::vector<std::string> key;
    for (int i = 0; i < std::ssize(columns_); ++i) {
      parts.push_back(
          fmt::format("c{} {}{}", i, columns_[i].type, i < key_columns_ ? " NOT NULL" : " NULL"));
      if (i < key_columns_) key.push_back(fmt::format("c{}", i));
    }
    parts.emplace_back("n INT, changed TIMESTAMP(6) DEFAULT NOW(6) ON UPDATE NOW(6)");
    if (!key.empty()) parts.push_back("PRIMARY KEY (" + Join(key, ", ") + ")");
    return fmt::format("CREATE TABLE {} ({})", name_, Join(parts, ", "));
  }

  std::string Insert(int most) {
    std::vector<std::string> rows;
    for (int row = dice_.Between(1, most); row > 0; --row) {
      std::string values;
      for (int i = 0; i < std::ssize(columns_); ++i) values += Value(i) + ", ";
      rows.push_back(fmt::format("({}{}, DEFAULT)", values, dice_.Between(0, 9)));
    }
    return fmt::format("INSERT IGNORE INTO {} VALUES {}", name_, Join(rows, ", "));
  }

  // It may well change a key.
  std::string Update() {
    const int column = dice_.Between(0, static_cast<int>(columns_.size()) - 1);
    const std::string value = Value(column);
    return fmt::format("UPDATE IGNORE {} SET c{} = {} WHERE n = {}", name_, column, value,
                       dice_.Between(0, 9));
  }

  std::string Delete() {
    return fmt::format("DELETE FROM {} WHERE n = {}", name_, dice_.Between(0, 9));
  }

 private:
  std::string Value(int column) {
    return column >= key_columns_ && dice_.OneIn(8) ? "NULL" : columns_[column].value(dice_);
  }

  std::string name_;
  Dice& dice_;
  int key_columns_;
  std::vector<RandomColumn> columns_;
};

using RandomTables = MethodTest;

TEST_P(RandomTables, ArriveExactly) {
  Dice dice(NumberFrom("SOAK_SEED", 1));
  Sql& source = sandbox_.source();
  source.Execute("SET sql_mode = 'ALLOW_INVALID_DATES'");
  if (FollowsTheLog()) sandbox_.ConfigureTap(R"({"replication_method": "LOG_BASED"})");
  if (GetParam() == "INCREMENTAL") sandbox_.ConfigureTap(R"({"key": "changed"})");
  std::vector<RandomTable> tables;
  for (int i = NumberFrom("SOAK_TABLES", 60); i > 0; --i) {
    source.Execute(tables.emplace_back(fmt::format("t{}", i), dice).Create());
  }

  for (int round = 1; round <= 3; ++round) {
    // Few changes in many rows, so that only some blocks are sent.
    const int most_rows = !Compares() ? 30 : round == 1 ? 200 : 2;
    for (RandomTable& table : tables) {
      for (const std::string& edit :
           {table.Insert(most_rows), table.Update(), table.Update(), table.Delete()}) {
        source.Execute(edit);
      }
    }
    const SyncOutcome outcome = sandbox_.Sync({"--quiet"});
    ASSERT_TRUE(outcome.Succeeded()) << "round " << round << "\n" << outcome;
    for (std::size_t i = 1; i <= tables.size(); ++i) {
      const std::string name = fmt::format("t{}", i);
      const std::string differences = sandbox_.Differences(name);
      ASSERT_TRUE(differences.empty()) << "round " << round << "\n"
                                       << differences << source.Text("SHOW CREATE TABLE " + name);
    }
  }
  // A table whose rows the two programs put in different blocks would have none.
  if (Compares()) {
    EXPECT_EQ(
        sandbox_.Copy().Text("SELECT group_concat(columns) FROM _singer_tables WHERE name NOT "
                             "IN (SELECT table_name FROM _singer_digests)"),
        "NULL");
  }
  const Outcome verified = RunShell(
      "tap-mysql -c tap.json --full-refresh --quiet | target-sqlite -c target.json --verify",
      sandbox_.Inside());
  EXPECT_EQ(verified.code, 0) << verified;
}

INSTANTIATE_TEST_SUITE_P(, RandomTables, MethodTest::Methods(), MethodTest::Name);

}  // namespace
}  // namespace singer::test
