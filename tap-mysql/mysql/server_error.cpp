#include "tap-mysql/mysql/server_error.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace tap {
namespace {

using singer::ExitCode;

// Too many connections, shutdown, broken or timed-out reads and writes, KILL, idle timeout.
constexpr auto kConnectionLost =
    std::to_array<unsigned>({1040, 1053, 1152, 1158, 1159, 1160, 1161, 1203, 1226, 1927, 2002, 2003,
                             2006, 2013, 2055, 4031});
// Lock wait timeout, deadlock, KILL QUERY, definition changed, statement time limits.
constexpr auto kPassing = std::to_array<unsigned>({1205, 1213, 1317, 1412, 1615, 1969, 3024});
// Refused login or database, unknown host, TLS, authentication plugins.
constexpr auto kWrongSettings =
    std::to_array<unsigned>({1044, 1045, 1049, 1130, 1698, 2005, 2026, 2059, 2061, 3159});
// Unknown column, unknown table, definition changed, statement out of date.
constexpr auto kSchemaChange = std::to_array<unsigned>({1054, 1146, 1412, 1615});

bool IsAmong(unsigned number, const auto& numbers) {
  return std::ranges::find(numbers, number) != numbers.end();
}

ExitCode ExitCodeOf(unsigned number) {
  if (IsAmong(number, kConnectionLost) || IsAmong(number, kPassing)) return ExitCode::kRetry;
  return IsAmong(number, kWrongSettings) ? ExitCode::kUsage : ExitCode::kFailed;
}

}  // namespace

ServerError::ServerError(unsigned number, const std::string& message)
    : Error(fmt::format("{} (MySQL error {})", message, number), ExitCodeOf(number)),
      number_(number) {}

bool ServerError::IsConnectionLost() const { return IsAmong(number_, kConnectionLost); }

bool ServerError::IsSchemaChange() const { return IsAmong(number_, kSchemaChange); }

}  // namespace tap
