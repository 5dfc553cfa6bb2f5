#include "common/time.h"

// The library copies a value that it has not set, and does not use, when a parse fails.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <sstream>

#include "common/text.h"

namespace singer {
namespace {

struct TimeUnit {
  std::string_view spellings;
  Duration length;
};

constexpr std::array<TimeUnit, 6> kTimeUnits = {{
    {" ms millisecond milliseconds ", std::chrono::milliseconds(1)},
    {" s sec secs second seconds ", std::chrono::seconds(1)},
    {" m min mins minute minutes ", std::chrono::minutes(1)},
    {" h hr hrs hour hours ", std::chrono::hours(1)},
    {" d day days ", std::chrono::days(1)},
    {" w week weeks ", std::chrono::weeks(1)},
}};

constexpr Duration kLongestDuration = std::chrono::years(200);

}  // namespace

Time Now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::optional<Duration> ParseDuration(std::string_view text) {
  text = Trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc()) return std::nullopt;
  const std::string word = " " + Lower(Trim({end, text.end()})) + " ";
  for (const TimeUnit& unit : kTimeUnits) {
    if (unit.spellings.contains(word) && word.find(' ', 1) == word.size() - 1 &&
        std::abs(count) * unit.length <= kLongestDuration && !std::isnan(count)) {
      return std::chrono::round<Duration>(count * unit.length);
    }
  }
  return std::nullopt;
}

std::optional<Time> ParseTime(std::string_view text) {
  std::string plain = ReplaceAll(Upper(Trim(text)), "UTC", "Z");
  std::ranges::replace(plain, '/', '-');
  std::ranges::replace(plain, 'T', ' ');
  plain = ReplaceAll(plain, "Z", "+00:00");
  if (plain.find('-') != 4) return std::nullopt;
  // Digits below a microsecond are dropped.
  if (const std::size_t point = plain.find('.'); point != std::string::npos) {
    const std::size_t end =
        std::min(plain.find_first_not_of("0123456789", point + 1), plain.size());
    if (end > point + 7) plain.erase(point + 7, end - point - 7);
  }
  // std::chrono::from_stream would refuse 1:2:3, and the offset -5.
  for (const char* format : {"%F %T %Ez", "%F %T %z", "%F %T", "%F %R %Ez", "%F %R", "%F"}) {
    std::istringstream input(plain);
    Time time;
    if (date::from_stream(input, format, time) && input.rdbuf()->in_avail() <= 0) return time;
  }
  return std::nullopt;
}

std::string FormatTime(Time time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day day(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  const auto fraction = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}+00:00", static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     fraction == 0 ? "" : fmt::format(".{:06}", fraction));
}

std::string FormatDuration(Duration duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  if (seconds < 1) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 120) return fmt::format("{:.1f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.0f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

}  // namespace singer
