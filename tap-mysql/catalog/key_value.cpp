#include "tap-mysql/catalog/key_value.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/text.h"
#include "common/time.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

constexpr std::size_t kDateLength = 10;

bool HoldsOnly(std::string_view text, std::string_view allowed) {
  return text.find_first_not_of(allowed) == std::string_view::npos;
}

// MySQL stores days such as 2019-04-00, which no calendar parses.
bool IsSpelledAsOurs(std::string_view text) {
  std::string shape(text);
  std::ranges::replace_if(shape, [](char c) { return c >= '0' && c <= '9'; }, '0');
  return shape == "0000-00-00" || shape == "0000-00-00T00:00:00+00:00" ||
         shape == "0000-00-00T00:00:00.000000+00:00";
}

KeyValue ParseDated(ColumnKind kind, std::string_view written) {
  const std::optional<singer::Time> time = singer::ParseTime(written);
  if (!time) return IsSpelledAsOurs(written) ? KeyValue(written) : std::nullopt;
  const std::string text = singer::FormatTime(*time);
  return kind == ColumnKind::kDate ? text.substr(0, kDateLength) : text;
}

}  // namespace

KeyValue ParseKeyValue(ColumnKind kind, std::string_view written) {
  if (IsDated(kind)) return ParseDated(kind, written);
  if (IsNumeric(kind)) {
    written = singer::Trim(written);
    double number = 0;
    const auto [end, error] = std::from_chars(written.begin(), written.end(), number);
    if (error != std::errc() || end != written.end() || !std::isfinite(number)) return std::nullopt;
  } else if (kind == ColumnKind::kBinary) {
    if (written.size() % 2 != 0 || !HoldsOnly(written, "0123456789abcdefABCDEF")) {
      return std::nullopt;
    }
  }
  return std::string(written);
}

std::string KeyLiteral(ColumnKind kind, const std::string& value) {
  if (kind == ColumnKind::kFloat || kind == ColumnKind::kDouble) {
    return HoldsOnly(value, "-.0123456789") ? value + "e0" : value;
  }
  if (IsNumeric(kind)) return value;
  if (kind == ColumnKind::kBinary) return "X" + QuoteText(value);
  if (!IsDated(kind)) return QuoteText(value);
  return QuoteText(singer::ReplaceAll(value.substr(0, value.find('+')), "T", " "));
}

}  // namespace tap
