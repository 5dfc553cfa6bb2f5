#include "target-sqlite/schema/times.h"

#include <algorithm>
#include <cstring>

#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

constexpr std::string_view kMidnight = " 00:00:00";
constexpr std::size_t kDateSize = 10;
constexpr std::size_t kDateTimeSize = kDateSize + kMidnight.size();
constexpr std::size_t kMostFractionDigits = 9;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Of what follows the seconds: the fraction with its point but without its last zeros. Nothing if
// anything but the mark of UTC follows that.
std::optional<std::string_view> FractionIn(std::string_view tail) {
  if (tail.ends_with("+00:00")) {
    tail.remove_suffix(6);
  } else if (tail.ends_with('Z')) {
    tail.remove_suffix(1);
  }
  if (tail.empty()) return tail;
  if (tail[0] != '.' || tail.size() > 1 + kMostFractionDigits || !IsDigit(tail.back()) ||
      !std::ranges::all_of(tail.substr(1), IsDigit)) {
    return std::nullopt;
  }
  while (tail.back() == '0') tail.remove_suffix(1);
  return tail.size() == 1 ? std::string_view() : tail;
}

}  // namespace

std::optional<TimeSpelling> TimeSpelling::Of(std::string_view type) {
  const std::string_view name = type.substr(0, type.find_first_of("( "));
  const std::string_view rest = type.substr(name.size());
  const bool has_digits = rest.size() > 1 && rest[0] == '(' && IsDigit(rest[1]);
  const std::size_t digits = has_digits ? static_cast<std::size_t>(rest[1] - '0') : 0;
  if (SameName(name, "date")) return TimeSpelling{Parts::kDate};
  if (SameName(name, "time")) return TimeSpelling{Parts::kTime, digits};
  if (SameName(name, "datetime") || SameName(name, "timestamp")) {
    return TimeSpelling{Parts::kDateTime, digits};
  }
  return std::nullopt;
}

// DuckDB takes a plain TIME for a timestamp, and then cannot read the table. With TEXT in the type
// it reads text, while ORMs go by the word before the bracket.
std::string_view TimeSpelling::DeclaredType() const {
  if (parts == Parts::kTime) return "TIME(TEXT)";
  return parts == Parts::kDate ? "DATE" : "DATETIME";
}

std::string_view TimeSpelling::Respell(std::string_view text, char* buffer) const {
  std::size_t size = kDateTimeSize;  // Up to the fraction.
  if (parts == Parts::kTime) {
    size = text.find('.');
    if (size < 8 || size > 10 || text[size - 3] != ':') return text;  // Up to -838:59:59.
  } else if (parts == Parts::kDateTime && text.size() == kDateSize && BeginsWithDate(text)) {
    std::ranges::copy(kMidnight, std::ranges::copy(text, buffer).out);
    return {buffer, size};
  } else if (text.size() < size || !BeginsWithDate(text) || text[size - 3] != ':' ||
             (text[kDateSize] != 'T' && text[kDateSize] != ' ')) {
    return text;
  }
  const std::optional<std::string_view> fraction = FractionIn(text.substr(size));
  if (!fraction) return text;
  if (parts == Parts::kTime) {
    std::memcpy(buffer, text.data(), size);
  } else {
    std::memcpy(buffer, text.data(), kDateTimeSize);
    buffer[kDateSize] = ' ';
  }
  if (fraction->empty()) {
    const bool bare = parts == Parts::kDate && std::string_view(buffer, size).ends_with(kMidnight);
    return {buffer, bare ? kDateSize : size};
  }
  std::memset(buffer + size, '0', 1 + kMostFractionDigits);
  std::ranges::copy(*fraction, buffer + size);
  return {buffer, size + std::max(fraction->size(), 1 + fraction_digits)};
}

}  // namespace target
