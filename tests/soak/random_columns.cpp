#include "tests/soak/random_columns.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

#include "tests/support/sqlite.h"

namespace singer::test {
namespace {

std::string Digits(Dice& dice, int count) {
  std::string digits = "0";
  while (count-- > 0) digits += std::to_string(dice.Between(0, 9));
  return digits;
}

std::string IntegerValue(Dice& dice) {
  return dice.Pick({"", "-"}) + std::to_string(dice.Bits() >> dice.Between(0, 63));
}

template <typename Real, typename Bits>
std::string RealValue(Dice& dice) {
  const auto real = std::bit_cast<Real>(static_cast<Bits>(dice.Bits()));
  if (!std::isfinite(real) || dice.OneIn(3)) return fmt::format("{}e-2", dice.Between(-9999, 9999));
  return fmt::format("{:.17e}", static_cast<double>(real));
}

std::string Fraction(Dice& dice) { return dice.OneIn(3) ? "" : "." + Digits(dice, 6).substr(1); }

// Months and days of zero, and days past the month's end, are meant.
std::string DateTimeValue(Dice& dice) {
  if (dice.OneIn(15)) return "'0000-00-00 00:00:00'";
  const int year = dice.OneIn(3) ? dice.Between(0, 9999) : dice.Between(1970, 2037);
  const std::array parts = {dice.Between(0, 12), dice.Between(0, 31), dice.Between(0, 23),
                            dice.Between(0, 59), dice.Between(0, 59)};
  return fmt::format("'{:04}-{:02}-{:02} {:02}:{:02}:{:02}{}'", year, parts[0], parts[1], parts[2],
                     parts[3], parts[4], Fraction(dice));
}

std::string TimeValue(Dice& dice) {
  const int seconds = dice.Between(0, dice.OneIn(3) ? 2 : 838 * 3600);
  return fmt::format("'{}{}:{:02}:{:02}{}'", dice.Pick({"", "-"}), seconds / 3600,
                     seconds / 60 % 60, seconds % 60, Fraction(dice));
}

int Length(Dice& dice) { return dice.Between(0, dice.OneIn(10) ? 3000 : 20); }

std::string TextValue(Dice& dice) {
  std::string text;
  for (int i = Length(dice); i > 0; --i) {
    text +=
        dice.OneIn(2)
            ? std::string(1, static_cast<char>(dice.Between(0, 127)))
            : dice.Pick({"\"", "\\", " ", "1", "é", "€", "Я", "表", "🍋", "\u2028", "plain words"});
  }
  return "_utf8mb4 " + BlobLiteral(text);
}

std::string BytesValue(Dice& dice) {
  std::string bytes;
  for (int i = Length(dice); i > 0; --i) {
    bytes += static_cast<char>(dice.OneIn(4) ? 0 : dice.Bits());
  }
  return BlobLiteral(bytes);
}

std::string JsonValue(Dice& dice) {
  return dice.Pick(
      {"'null'", "'{}'", "'[true, 1.5, [], {\"a\": null}]'",
       fmt::format("JSON_OBJECT('n', {}, 'é', JSON_ARRAY({}))", dice.Bits(), TextValue(dice))});
}

std::string PointValue(Dice& dice) { return fmt::format("POINT({}, 0.1)", IntegerValue(dice)); }

std::string MemberValue(Dice& dice) { return std::to_string(dice.Between(0, 15)); }

std::string CharacterSet(Dice& dice) {
  return " CHARACTER SET " + dice.Pick({"utf8mb4", "utf8mb4", "utf8mb3", "latin1", "ascii",
                                        "cp1251", "gbk", "utf16", "utf32"});
}

RandomColumn IntegerColumn(Dice& dice) {
  const std::string size =
      dice.Pick({"TINYINT(1)", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "BIGINT"});
  return {size + dice.Pick({"", " UNSIGNED", " ZEROFILL"}), IntegerValue};
}

RandomColumn DecimalColumn(Dice& dice) {
  const int precision = dice.Between(1, dice.OneIn(2) ? 20 : 65);
  const int scale = dice.Between(0, std::min(precision, 30));
  return {fmt::format("DECIMAL({}, {})", precision, scale), [=](Dice& roll) {
            const std::string whole = Digits(roll, roll.Between(0, precision - scale));
            return roll.Pick({"", "-"}) + whole + "." +
                   Digits(roll, roll.Between(0, scale)).substr(1);
          }};
}

}  // namespace

RandomColumn AnyKeyColumn(Dice& dice) {
  const std::string digits = fmt::format("({})", dice.Between(0, 6));
  const std::string length = fmt::format("({})", dice.Between(1, 64));
  const std::string characters = CharacterSet(dice);
  const std::initializer_list<RandomColumn> columns = {
      IntegerColumn(dice),
      IntegerColumn(dice),
      DecimalColumn(dice),
      {"FLOAT", RealValue<float, std::uint32_t>},
      {"DOUBLE", RealValue<double, std::uint64_t>},
      {"BIT" + length, IntegerValue},
      {"YEAR", [](Dice& roll) { return std::to_string(roll.Between(1880, 2155)); }},
      {"DATE", DateTimeValue},
      {"DATETIME" + digits, DateTimeValue},
      {"TIMESTAMP" + digits, DateTimeValue},
      {"TIME" + digits, TimeValue},
      {dice.Pick({"CHAR", "VARCHAR"}) + length + characters, TextValue},
      {dice.Pick({"BINARY", "VARBINARY"}) + length, BytesValue},
      {dice.Pick({"ENUM", "SET"}) + "('z', 'it''s', 'é', '1')", MemberValue}};
  return columns.begin()[dice.Bits() % columns.size()];
}

RandomColumn AnyColumn(Dice& dice) {
  if (!dice.OneIn(4)) return AnyKeyColumn(dice);
  const std::string size = dice.Pick({"TINY", "", "MEDIUM", "LONG"});
  const std::initializer_list<RandomColumn> columns = {
      {size + "TEXT" + CharacterSet(dice), TextValue},
      {size + "BLOB", BytesValue},
      {"JSON", JsonValue},
      {dice.Pick({"POINT", "GEOMETRY"}), PointValue}};
  return columns.begin()[dice.Bits() % columns.size()];
}

}  // namespace singer::test
