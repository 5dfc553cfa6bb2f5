#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace target {

// How a column spells dates and times: as SQLite's functions and MySQL do, with no T and no offset.
// A fraction has the source column's digits, and is left out when it is zero.
struct TimeSpelling {
  enum class Parts { kDate, kDateTime, kTime };

  // Room enough for any text that Respell writes.
  static constexpr std::size_t kLongest = 32;

  // Nothing unless `type`, a MySQL type or one that DeclaredType gave, is a date or a time.
  [[nodiscard]] static std::optional<TimeSpelling> Of(std::string_view type);

  [[nodiscard]] std::string_view DeclaredType() const;

  // The same moment in this spelling, which may lie in `buffer`. Nothing is ever cut off: a time of
  // day stays in a date, and a text that is no date or time, or is not in UTC, stays as it is.
  [[nodiscard]] std::string_view Respell(std::string_view text, char* buffer) const;

  bool operator==(const TimeSpelling&) const = default;

  Parts parts = Parts::kDateTime;
  std::size_t fraction_digits = 0;
};

// Such a text is never a number.
[[nodiscard]] inline bool BeginsWithDate(std::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-';
}

}  // namespace target
