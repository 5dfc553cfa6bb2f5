#include "target-sqlite/decode/scalars.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "common/errors.h"

namespace target {
namespace {

// Any decimal of this many digits survives a trip through a double.
constexpr std::size_t kSafeDigits = std::numeric_limits<double>::digits10;
constexpr std::array<double, kSafeDigits + 1> kPowersOfTen = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

struct NumberShape {
  std::uint64_t digits = 0;  // Wraps if there are many.
  std::size_t whole = 0;
  std::size_t fraction = 0;
  bool negative = false;
  bool exponent = false;
};

std::optional<NumberShape> ScanNumber(std::string_view token) {
  NumberShape shape;
  const char* at = token.data();
  const char* const end = at + token.size();
  const auto take = [&](char wanted) {
    if (at == end || *at != wanted) return false;
    ++at;
    return true;
  };
  const auto take_digits = [&](std::uint64_t& sum) {
    const char* const first = at;
    for (; at != end && *at >= '0' && *at <= '9'; ++at) {
      sum = sum * 10 + static_cast<std::uint64_t>(*at - '0');
    }
    return static_cast<std::size_t>(at - first);
  };
  shape.negative = take('-');
  shape.whole = take_digits(shape.digits);
  if (shape.whole == 0 || (shape.whole > 1 && *(at - shape.whole) == '0')) return std::nullopt;
  if (take('.')) {
    shape.fraction = take_digits(shape.digits);
    if (shape.fraction == 0) return std::nullopt;
  }
  if (take('e') || take('E')) {
    shape.exponent = true;
    if (!take('-')) take('+');
    if (std::uint64_t ignored = 0; take_digits(ignored) == 0) return std::nullopt;
  }
  if (at != end) return std::nullopt;
  return shape;
}

std::string SignificantDigits(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find_first_of("eE"))) {
    if (c >= '0' && c <= '9' && (c != '0' || !digits.empty())) digits += c;
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

std::optional<double> ExactDouble(std::string_view token, Kind kind) {
  double number = 0;
  if (std::from_chars(token.begin(), token.end(), number).ec != std::errc()) return std::nullopt;
  if (kind == Kind::kDouble) return number;
  const std::string digits = SignificantDigits(token);
  if (kind == Kind::kDecimal && digits.size() > kSafeDigits) return std::nullopt;
  std::array<char, 32> text;
  const char* const end =
      std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific).ptr;
  if (SignificantDigits({text.data(), end}) != digits) return std::nullopt;
  return number;
}

constexpr std::uint8_t kNotADigit = 0xFF;
using DigitTable = std::array<std::uint8_t, 256>;

constexpr DigitTable MakeDigitTable(std::string_view alphabet, std::string_view other_alphabet) {
  DigitTable table;
  table.fill(kNotADigit);
  for (std::size_t i = 0; i < alphabet.size(); ++i) {
    table[static_cast<std::uint8_t>(alphabet[i])] = static_cast<std::uint8_t>(i);
    table[static_cast<std::uint8_t>(other_alphabet[i])] = static_cast<std::uint8_t>(i);
  }
  return table;
}

constexpr DigitTable kHexDigits = MakeDigitTable("0123456789ABCDEF", "0123456789abcdef");
constexpr DigitTable kBase64Digits =
    MakeDigitTable("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                   "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

char* Allocate(std::size_t size, std::pmr::memory_resource& arena) {
  return static_cast<char*>(arena.allocate(std::max<std::size_t>(size, 1), 1));
}

Value DecodeHex(std::string_view text, std::pmr::memory_resource& arena) {
  const std::size_t size = text.size() / 2;
  char* const bytes = Allocate(size, arena);
  unsigned all = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const unsigned high = kHexDigits[static_cast<std::uint8_t>(text[2 * i])];
    const unsigned low = kHexDigits[static_cast<std::uint8_t>(text[2 * i + 1])];
    all |= high | low;
    bytes[i] = static_cast<char>(high << 4 | low);
  }
  return all == kNotADigit || text.size() % 2 != 0 ? Value::Text(text) : Value::Blob({bytes, size});
}

Value DecodeBase64(std::string_view text, std::pmr::memory_resource& arena) {
  char* const bytes = Allocate(text.size() / 4 * 3 + 2, arena);
  std::size_t size = 0;
  unsigned bits = 0;
  int held = 0;
  for (const char c : text.substr(0, text.find_last_not_of("=\r\n") + 1)) {
    if (c == '\n' || c == '\r') continue;
    const unsigned digit = kBase64Digits[static_cast<std::uint8_t>(c)];
    if (digit == kNotADigit) return Value::Text(text);
    bits = bits << 6 | digit;
    held += 6;
    if (held >= 8) bytes[size++] = static_cast<char>(bits >> (held -= 8));
  }
  return held == 6 ? Value::Text(text) : Value::Blob({bytes, size});
}

}  // namespace

std::optional<Value> DecodeNumber(std::string_view token, Kind kind) {
  const std::optional<NumberShape> shape = ScanNumber(token);
  if (!shape) return std::nullopt;
  if (kind >= Kind::kText && kind != Kind::kAny) return Value::Text(token);
  const bool whole = shape->fraction == 0 && !shape->exponent;
  const bool prefers_integer = kind == Kind::kInteger || kind == Kind::kAny;

  if (!shape->exponent && shape->whole + shape->fraction <= kSafeDigits) {
    const auto magnitude = static_cast<std::int64_t>(shape->digits);
    if (whole && prefers_integer) return Value::Integer(shape->negative ? -magnitude : magnitude);
    // Both operands are exact, so the quotient is the nearest double.
    const double number = static_cast<double>(shape->negative ? -magnitude : magnitude) /
                          kPowersOfTen[shape->fraction];
    if (kind == Kind::kInteger && number == std::trunc(number)) {
      return Value::Integer(static_cast<std::int64_t>(number));
    }
    return Value::Real(number);
  }
  if (!whole || !prefers_integer) {
    if (const std::optional<double> number = ExactDouble(token, kind)) return Value::Real(*number);
  }
  std::int64_t integer = 0;
  if (whole && std::from_chars(token.begin(), token.end(), integer).ec == std::errc()) {
    return Value::Integer(integer);
  }
  // A whole number that is not declared as a number may well be an identifier.
  return whole && prefers_integer ? Value::Text(token) : Value::View(Value::Type::kDigits, token);
}

Value DecodeLiteral(std::string_view token, Kind kind) {
  if (token == "null") return {};
  if (const std::optional<Value> number = DecodeNumber(token, kind)) return *number;
  if (token == "true" || token == "false") {
    return kind == Kind::kText ? Value::Text(token) : Value::Integer(token == "true" ? 1 : 0);
  }
  if (token == "NaN") return {};
  if (token == "Infinity") return Value::Real(HUGE_VAL);
  if (token == "-Infinity") return Value::Real(-HUGE_VAL);
  throw singer::Error("This is not valid JSON: a value is misspelled");
}

Value DecodeString(std::string_view text, Kind kind, std::pmr::memory_resource& arena) {
  if (kind == Kind::kText || kind == Kind::kAny) return Value::Text(text);
  if (kind == Kind::kHex) return DecodeHex(text, arena);
  if (kind == Kind::kBase64) return DecodeBase64(text, arena);
  return DecodeNumber(text, kind).value_or(Value::Text(text));
}

std::string_view Keep(std::string_view text, std::pmr::memory_resource& arena) {
  char* const copy = Allocate(text.size(), arena);
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

}  // namespace target
