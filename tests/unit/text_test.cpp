#include "common/text.h"

#include <gtest/gtest.h>

#include "common/time.h"

namespace singer {
namespace {

TEST(Text, SuggestsOnlyLikelySlips) {
  EXPECT_EQ(DidYouMean("pasword", {"port", "password"}), " Did you mean \"password\"?");
  EXPECT_EQ(DidYouMean("Orders", {"orders"}), " Did you mean \"orders\"?");
  EXPECT_EQ(DidYouMean("warehouse", {"port", "password"}), "");
}

TEST(Text, EscapesWhatWouldDriveATerminal) {
  EXPECT_EQ(Printable("a\x1b[2J\n\xC2\x9B größe"), "a\\x1b[2J\\x0a\\u009b größe");
}

TEST(Text, ANameMatchesItselfEvenIfItLooksLikeAGlob) {
  EXPECT_TRUE(MatchesGlob("a[1]", "a[1]"));
  EXPECT_TRUE(MatchesGlob("a*", "a.b"));
  EXPECT_FALSE(MatchesGlob("a*", "ba"));
}

TEST(Text, AlignsByCharactersNotBytes) {
  EXPECT_EQ(AlignColumns({{"größe", "1"}, {"id", "2"}}), "größe  1\nid     2\n");
}

TEST(Time, ReadsEverySpellingOfOneInstant) {
  for (const char* text :
       {"2024-03-05T10:20:30Z", "2024-03-05 10:20:30", "2024-03-05t10:20:30.000000z",
        "2024-03-05T19:20:30+09:00", "2024-03-05 05:20:30-0500", "2024/03/05 10:20:30 UTC",
        " 2024-3-5 10:20:30 ", "2024-03-05 5:20:30-5", "2024-03-05T10:20:30.000000099+00:00"}) {
    EXPECT_EQ(FormatTime(ParseTime(text).value_or(Time())), "2024-03-05T10:20:30+00:00") << text;
  }
  EXPECT_EQ(FormatTime(ParseTime("0001-01-01 00:00:00.25").value_or(Time())),
            "0001-01-01T00:00:00.250000+00:00");
}

TEST(Time, RefusesAmbiguousAndImpossibleDates) {
  for (const char* text : {"01/02/2024", "05.03.2024", "2024-02-30", "2024-03-05 25:00", "2024",
                           "2024-03-05 10:20:30 PM", ""}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Time, ADurationNeedsAUnit) {
  EXPECT_EQ(ParseDuration("1.5H"), std::chrono::minutes(90));
  EXPECT_EQ(ParseDuration("-1 day"), std::chrono::hours(-24));
  for (const char* text : {"5", "min", "1 month", "1e30 s", "nan s", "1 s sec"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
}

}  // namespace
}  // namespace singer
