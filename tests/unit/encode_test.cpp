#include <gtest/gtest.h>

#include <random>

#include "common/errors.h"
#include "common/json.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/encode/value.h"

namespace tap {
namespace {

using singer::Json;

TEST(JsonText, RandomTextReadsBackTheSame) {
  const std::vector<std::string> pieces = {"a",    "0123456789abcdefg",  "\"",   "\\", "\n",
                                           "\x1f", std::string(1, '\0'), "\x7f", "ö",  "東",
                                           "🍋"};
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    // A few are long enough to be written in several pieces.
    const std::size_t length = round % 100 == 0 ? 140000 : random() % 80;
    std::string text;
    while (text.size() < length) text += pieces[random() % pieces.size()];
    ASSERT_EQ(Json::parse(JsonString(text)), text) << "round " << round;
  }
}

TEST(JsonText, AnyBytesGiveValidJson) {
  std::mt19937 random(8);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = "\xED\xA0\xB0\x80\xF4\x90\xC0\xE0\xBF\xF0z"[random() % 11];
    ASSERT_TRUE(Json::accept(JsonString(bytes))) << "round " << round;
  }
}

TEST(JsonText, JoinsAStoredSurrogatePairAndReportsALoneOne) {
  Buffer out;
  EXPECT_TRUE(AppendString("\xED\xA0\xBC\xED\xBD\x8B", out));
  EXPECT_EQ(Json::parse(out.view()), "🍋");
  EXPECT_FALSE(AppendString("\xED\xA0\xBC!", out));
}

TEST(GeoJson, WritesAPointAndRefusesACutOne) {
  const std::string point("\0\0\0\0\1\1\0\0\0\0\0\0\0\0\0\xF8\x3F\0\0\0\0\0\0\0\x40", 25);
  EXPECT_EQ(GeoJsonOf(point), R"({"type": "Point", "coordinates": [1.5, 2]})");
  EXPECT_THROW(static_cast<void>(GeoJsonOf(point.substr(0, 24))), singer::Error);
}

}  // namespace
}  // namespace tap
