#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

// Everything that either program writes to stderr. Each line is one write that first erases the
// progress line, so two processes and many threads can share a terminal. Control characters in a
// message are escaped.
namespace singer {

enum class LogLevel { kInfo, kWarning, kError };
enum class LogFormat { kText, kJson };

// REQUIRES: no other thread is running.
void ConfigureLog(std::string_view program, LogFormat format, LogLevel lowest);

void Log(LogLevel level, std::string_view message);

template <typename... Args>
void LogInfo(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kInfo, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogWarning(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kWarning, fmt::format(format, std::forward<Args>(args)...));
}

// Prints a Singer METRIC line.
void LogMetric(std::string_view json);

// Whether stderr is a terminal that should show progress.
[[nodiscard]] bool ShowsProgress();

// Replaces the live line with as many of `parts` as the terminal has room for. None erases it.
void ShowProgress(const std::vector<std::string>& parts);

}  // namespace singer
