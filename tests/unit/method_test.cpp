#include "tap-mysql/catalog/method.h"

#include <gmock/gmock.h>

namespace tap {
namespace {

class ChosenMethod : public testing::Test {
 protected:
  ChosenMethod() {
    table_.name = "t";
    table_.engine = "InnoDB";
    table_.columns = {{.name = "id", .kind = ColumnKind::kSigned},
                      {.name = "body", .data_type = "text"},
                      {.name = "made", .kind = ColumnKind::kDateTime},
                      {.name = "stamp", .kind = ColumnKind::kTimestamp, .stamped_by_server = true}};
    table_.primary_key.columns = {"id"};
  }

  // The method and its replication key, or else the refusal.
  [[nodiscard]] std::string Choose(const TableOptions& for_all = {},
                                   const TableOptions& own = {}) const {
    Plan plan = {.table = std::make_shared<Table>(table_)};
    try {
      ChooseMethod(TableSettings(for_all, {}, {{"t", own}}, {"t"}), plan);
    } catch (const TableError& error) {
      return error.what();
    }
    std::string chosen(NameOf(plan.method));
    for (const Column* column : plan.replication_key) chosen += " " + column->name;
    return chosen;
  }

  Table table_;
};

TEST_F(ChosenMethod, TrustsNoColumnUnlessItIsNamed) {
  EXPECT_EQ(Choose(), "FULL_TABLE");
  EXPECT_EQ(Choose({{"key", {"stamp"}}}), "INCREMENTAL stamp");
  EXPECT_EQ(Choose({{"replication_method", {"INCREMENTAL"}}}), "INCREMENTAL stamp");
  EXPECT_EQ(Choose({{"replication_method", {"INCREMENTAL"}}, {"key", {"made"}}}),
            "INCREMENTAL made");
}

TEST_F(ChosenMethod, ComparesATableThatTheKeyDoesNotFit) {
  EXPECT_EQ(Choose({{"key", {"absent"}}}), "FULL_TABLE");
  table_.columns[1].data_type = "varchar";
  EXPECT_EQ(Choose({{"key", {"body"}}}), "FULL_TABLE");
  EXPECT_EQ(Choose({{"key", {"made"}}}, {{"replication_method", {"FULL_TABLE"}}}), "FULL_TABLE");
  EXPECT_EQ(Choose({{"key", {"made"}}}, {{"replication_key", {"id"}}}), "INCREMENTAL id");
  table_.primary_key = {};
  EXPECT_EQ(Choose({{"key", {"made"}}}), "FULL_TABLE");
}

TEST_F(ChosenMethod, DoesNotCompareAgainstASettingThatKeepsRowsInOrOut) {
  EXPECT_THAT(Choose({{"detect_deletes", {"false"}}}), testing::HasSubstr("Use --key stamp"));
  EXPECT_THAT(Choose({{"start_date", {"2024-01-01"}}}), testing::HasSubstr("Use --key stamp"));
  EXPECT_EQ(Choose({{"detect_deletes", {"true"}}}), "FULL_TABLE");
}

TEST_F(ChosenMethod, FollowsTheSettingThatIsNearestToTheTable) {
  const TableOptions key = {{"replication_key", {"made"}}};
  const TableOptions logged = {{"replication_method", {"LOG_BASED"}}};
  EXPECT_EQ(Choose(key), "INCREMENTAL made");
  EXPECT_EQ(Choose(logged, key), "INCREMENTAL made");
  EXPECT_EQ(Choose(key, logged), "LOG_BASED");
}

TEST_F(ChosenMethod, PassesOverAMissingKeyUnlessItIsTheTablesOwn) {
  const TableOptions key = {{"replication_key", {"mode", "made"}}};
  EXPECT_EQ(Choose(key), "INCREMENTAL made");
  EXPECT_THAT(Choose({}, key), testing::HasSubstr(R"("mode", which is not a column)"));
}

TEST_F(ChosenMethod, RefusesWhatCannotShowChanges) {
  using testing::HasSubstr;
  EXPECT_THAT(Choose({{"replication_key", {"body"}}}), HasSubstr("cannot be the replication_key"));
  EXPECT_THAT(Choose({{"replication_key", {"made", "id"}}}), HasSubstr("only dates and times"));
  table_.columns.pop_back();
  EXPECT_THAT(Choose({{"replication_method", {"INCREMENTAL"}}}),
              HasSubstr("needs a replication_key"));
  table_.engine = "MEMORY";
  EXPECT_THAT(Choose({{"replication_method", {"LOG_BASED"}}}), HasSubstr("a MEMORY table"));
}

}  // namespace
}  // namespace tap
