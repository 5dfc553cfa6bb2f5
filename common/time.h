#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace singer {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

[[nodiscard]] Time Now();

// A number and a unit, such as "5 min", "1.5h" or "-1 day".
[[nodiscard]] std::optional<Duration> ParseDuration(std::string_view text);

// A date written year first, then optionally a time of day, a fraction and an offset, which is
// applied. Nothing for an impossible date.
[[nodiscard]] std::optional<Time> ParseTime(std::string_view text);

// "2024-03-05T10:20:30+00:00", with six fraction digits unless they are zero.
[[nodiscard]] std::string FormatTime(Time time);

// For people: "12 ms", "3.4 s", "5 min", "2 h", "3 days".
[[nodiscard]] std::string FormatDuration(Duration duration);

}  // namespace singer
