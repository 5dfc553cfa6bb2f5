#include "tap-mysql/incremental/tally.h"

#include <gmock/gmock.h>

namespace tap {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// A read by the number `u`, whose window moves from [10, 20) to [15, 30).
class Tallied : public testing::Test {
 protected:
  // The bits with which the column flags the next bookmark's zones, and then the saved one's.
  static constexpr std::uint64_t kWindow = 1ULL << 32;
  static constexpr std::uint64_t kUnkeyed = 1ULL << 34;
  static constexpr std::uint64_t kSavedWindow = 1ULL << 35;
  static constexpr std::uint64_t kSavedUnkeyed = 1ULL << 36;

  Tallied() {
    plan_.table =
        std::make_shared<Table>(Table{.columns = {{.name = "u", .kind = ColumnKind::kSigned}}});
    plan_.replication_key = {plan_.table->columns.data()};
    plan_.fields = {{plan_.replication_key[0]}};
    saved_.floor = "10";
    saved_.value = "20";
    saved_.window = Checksum::Parse("0000000100000002");
    saved_.unkeyed = Checksum::Parse("00000003");
    next_.floor = "15";
    next_.value = "30";
  }

  [[nodiscard]] Tally Checked(const std::vector<std::uint64_t>& entries) const {
    Tally tally(plan_, TableSql(plan_), &saved_, next_);
    for (const std::uint64_t entry : entries) tally.AddChecked(CellOf(entry));
    return tally;
  }

  static Cell CellOf(std::uint64_t entry) {
    Cell cell = {};
    cell.null = false;
    cell.integer = entry;
    return cell;
  }

  Plan plan_;
  IncrementalBookmark saved_;
  IncrementalBookmark next_;
};

TEST_F(Tallied, WithholdsTheZonesThatAreAsSaved) {
  const Tally tally = Checked({1 | kSavedWindow, 2 | kSavedWindow, 3 | kSavedUnkeyed});
  EXPECT_THAT(tally.column(), testing::HasSubstr("IF((`u` IS NULL), 68719476736, 0)"));
  EXPECT_EQ(tally.Changed(), "((`u` >= 20))");
  EXPECT_THAT(tally.Withheld(), ElementsAre("00000001", "00000002", "00000003"));
  EXPECT_THAT(tally.Departed(), IsEmpty());
}

TEST_F(Tallied, SendsAZoneWithAnEditedRowButNotOneThatARowHasLeft) {
  const Tally tally = Checked({1 | kSavedWindow, 4 | kSavedUnkeyed});
  EXPECT_EQ(tally.Changed(), "((`u` >= 20) OR (`u` IS NULL))");
  EXPECT_THAT(tally.Withheld(), ElementsAre("00000001"));
  EXPECT_THAT(tally.Departed(), ElementsAre("00000002", "00000003"));
}

TEST_F(Tallied, SendsAZoneWithoutAChecksumUnchecked) {
  saved_.window.reset();
  const Tally tally = Checked({3 | kSavedUnkeyed});
  EXPECT_EQ(tally.Checked(), "((`u` IS NULL))");
  EXPECT_EQ(tally.Changed(), "((`u` >= 20) OR (`u` >= 10 AND `u` < 20))");
}

TEST_F(Tallied, CountsARowOnceThoughItIsCheckedAndThenSent) {
  const std::uint64_t edited = 4 | kSavedWindow | kWindow;
  Tally tally = Checked({edited, 3 | kSavedUnkeyed | kUnkeyed});
  for (const std::uint64_t entry : {edited, 5 | kWindow}) tally.AddChanged(CellOf(entry));
  tally.SaveIn(next_);
  EXPECT_EQ(next_.window.value().Text(), "0000000400000005");
  EXPECT_EQ(next_.unkeyed.value().Text(), "00000003");
  EXPECT_FALSE(next_.boundary);
}

}  // namespace
}  // namespace tap
