#include "tap-mysql/incremental/floor.h"

#include <gtest/gtest.h>

namespace tap {
namespace {

using std::chrono::minutes;

singer::Time At(const char* text) { return singer::ParseTime(text).value_or(singer::Time()); }

Checksum ChecksumOf(std::uint32_t first, std::uint32_t last) {
  Checksum checksum;
  for (std::uint32_t hash = first; hash <= last; ++hash) checksum.Add(hash);
  return Checksum::Parse(checksum.Text()).value_or(Checksum());
}

TEST(Floor, TrailsTheNewestTimeUntilTheLookbackHasPassed) {
  IncrementalBookmark bookmark;
  bookmark.lookback = minutes(5);
  const KeyValue newest = "2024-03-05T12:07:00+00:00";
  const auto floor_at = [&](const char* now) {
    return ProposeFloor(ColumnKind::kTimestamp, newest, At(now), bookmark);
  };
  EXPECT_EQ(floor_at("2024-03-05 13:00"), "2024-03-05T12:02:00+00:00");
  EXPECT_EQ(floor_at("2024-03-05 13:04:59"), "2024-03-05T12:02:00+00:00");
  EXPECT_EQ(floor_at("2024-03-05 13:05"), newest);
}

TEST(Floor, RisesToAnIdOnlyOnceThatIdIsOld) {
  IncrementalBookmark bookmark;
  bookmark.lookback = minutes(5);
  EXPECT_EQ(ProposeFloor(ColumnKind::kSigned, "9", At("2024-03-05 13:00"), bookmark), std::nullopt);
  EXPECT_EQ(ProposeFloor(ColumnKind::kSigned, "80", At("2024-03-05 13:05"), bookmark), "9");
}

TEST(Floor, CoversTheHourThatRepeatsInAutumn) {
  const std::string key = "2026-11-01T01:59:00+00:00";
  EXPECT_EQ(KeyBefore(ColumnKind::kDateTime, key, minutes(5)), "2026-11-01T01:00:00+00:00");
  EXPECT_EQ(KeyBefore(ColumnKind::kTimestamp, key, minutes(5)), "2026-11-01T01:54:00+00:00");
}

TEST(Floor, DoesNotBelieveAFewRecentDatetimes) {
  const std::vector<std::string> newest = {"2024-03-05T15:00:00+00:00", "2024-03-05T11:00:00+00:00",
                                           "2024-03-04T20:00:00+00:00"};
  EXPECT_EQ(BelievableKey(ColumnKind::kDateTime, newest, At("2024-03-05 12:00")), newest[2]);
  EXPECT_EQ(BelievableKey(ColumnKind::kTimestamp, newest, At("2024-03-05 12:00")), newest[1]);
}

TEST(Checksum, RowsThatLeaveASmallSetAreNoChange) {
  EXPECT_FALSE(ChecksumOf(2, 9).AddsTo(ChecksumOf(1, 9)));
  EXPECT_TRUE(ChecksumOf(2, 10).AddsTo(ChecksumOf(1, 9)));
}

TEST(Checksum, AnyChangeToALargeSetCounts) {
  EXPECT_FALSE(ChecksumOf(1, 1000).AddsTo(ChecksumOf(1, 1000)));
  EXPECT_TRUE(ChecksumOf(2, 1001).AddsTo(ChecksumOf(1, 1000)));
  EXPECT_TRUE(ChecksumOf(1, 9).AddsTo(ChecksumOf(1, 1000)));
}

TEST(KeyValue, AStateCannotPutSqlIntoAQuery) {
  for (const ColumnKind kind : {ColumnKind::kSigned, ColumnKind::kDateTime, ColumnKind::kBinary}) {
    EXPECT_EQ(ParseKeyValue(kind, "1 OR 1"), std::nullopt);
  }
  EXPECT_EQ(KeyLiteral(ColumnKind::kText, R"(a\' OR '1)"), R"('a\\'' OR ''1')");
}

}  // namespace
}  // namespace tap
