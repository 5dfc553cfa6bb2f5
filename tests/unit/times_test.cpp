#include "target-sqlite/schema/times.h"

#include <gtest/gtest.h>

#include <array>

namespace target {
namespace {

std::string Respelled(std::string_view type, std::string_view text) {
  std::array<char, TimeSpelling::kLongest> buffer;
  return std::string(TimeSpelling::Of(type).value().Respell(text, buffer.data()));
}

TEST(TimeSpelling, HasTheColumnsDigitsUnlessTheyAreZero) {
  EXPECT_EQ(Respelled("datetime", "2024-03-05T10:20:30+00:00"), "2024-03-05 10:20:30");
  EXPECT_EQ(Respelled("timestamp(3)", "2024-03-05T10:20:30.120000+00:00"),
            "2024-03-05 10:20:30.120");
  EXPECT_EQ(Respelled("datetime(6)", "2024-03-05 10:20:30.12"), "2024-03-05 10:20:30.120000");
  EXPECT_EQ(Respelled("datetime(6)", "2024-03-05T10:20:30.000000Z"), "2024-03-05 10:20:30");
  EXPECT_EQ(Respelled("datetime(1) /* mariadb-5.3 */", "0000-00-00 00:00:00.0"),
            "0000-00-00 00:00:00");
  EXPECT_EQ(Respelled("datetime(3)", "2024-03-05"), "2024-03-05 00:00:00");
  EXPECT_EQ(Respelled("date", "2024-03-05T00:00:00+00:00"), "2024-03-05");
  EXPECT_EQ(Respelled("time(3)", "-838:59:59.000"), "-838:59:59");
  EXPECT_EQ(Respelled("time(4)", "10:20:30.5"), "10:20:30.5000");
}

TEST(TimeSpelling, CutsNothingOff) {
  EXPECT_EQ(Respelled("datetime", "2024-03-05T10:20:30.123456789Z"),
            "2024-03-05 10:20:30.123456789");
  EXPECT_EQ(Respelled("date", "2024-03-05T10:00:00+00:00"), "2024-03-05 10:00:00");
  for (const char* type : {"date", "datetime(3)", "time(3)"}) {
    for (const char* text :
         {"", "1.5", "soon", "2024-03-05T10:20", "2024-03-05T10:20:30+02:00", "10:20:30.",
          "2024-03-05T10:20:30.5+02:00", "2024-03-05T10:20:30.1234567891",
          "2024-03-05T10:20:30 or so", "2024-03-05Tea at ten"}) {
      EXPECT_EQ(Respelled(type, text), text) << type;
    }
  }
}

TEST(TimeSpelling, IsOnlyForDatesAndTimes) {
  for (const char* type : {"", "year(4)", "varchar(9)", "enum('date')"}) {
    EXPECT_FALSE(TimeSpelling::Of(type)) << type;
  }
}

}  // namespace
}  // namespace target
