#include "tap-mysql/mysql/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "tap-mysql/mysql/handle.h"

namespace tap {
namespace {

using singer::ExitCode;

// Too many connections, shutdown, broken or timed-out reads and writes, KILL, idle timeout.
constexpr auto kConnectionLost =
    std::to_array<unsigned>({1040, 1053, 1152, 1158, 1159, 1160, 1161, 1203, 1226, 1927, 2002, 2003,
                             2006, 2013, 2055, 4031, 5013, 5014});
// Lock wait timeout, deadlock, KILL QUERY, definition changed, statement time limits.
constexpr auto kPassing = std::to_array<unsigned>({1205, 1213, 1317, 1412, 1615, 1969, 3024});
// Refused login or database, unknown host, TLS, authentication plugins.
constexpr auto kWrongSettings =
    std::to_array<unsigned>({1044, 1045, 1049, 1130, 1698, 2005, 2026, 2059, 2061, 3159});
// Unknown column, unknown table, definition changed, statement out of date.
constexpr auto kSchemaChange = std::to_array<unsigned>({1054, 1146, 1412, 1615});

ExitCode ExitCodeOf(unsigned number) {
  if (std::ranges::contains(kConnectionLost, number) || std::ranges::contains(kPassing, number)) {
    return ExitCode::kRetry;
  }
  return std::ranges::contains(kWrongSettings, number) ? ExitCode::kUsage : ExitCode::kFailed;
}

using std::chrono::floor;
using std::chrono::steady_clock;

// What a server's global settings or session_sqls could otherwise change in, or cut from, a result.
constexpr std::string_view kFixedSession =
    "SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', autocommit = 1, completion_type = 0, "
    "sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_auto_is_null = 0, "
    "sql_quote_show_create = 1, "
    // Room for a group of digests. Views depend on it too, so it is never lowered.
    "group_concat_max_len = CAST(GREATEST(@@group_concat_max_len, 8192) AS UNSIGNED), "
    // A target that stalls must not make the server drop the read.
    "net_write_timeout = 31536000, wait_timeout = 2147483";

}  // namespace

ServerError::ServerError(unsigned number, const std::string& message)
    : Error(fmt::format("{} (MySQL error {})", message, number), ExitCodeOf(number)),
      number_(number) {}

bool ServerError::IsConnectionLost() const {
  return std::ranges::contains(kConnectionLost, number_);
}

bool ServerError::IsSchemaChange() const { return std::ranges::contains(kSchemaChange, number_); }

Connection::Connection(const Endpoint& endpoint) : handle_(std::make_unique<Handle>(endpoint)) {
  const std::string_view version = mysql_get_server_info(handle_->get());
  is_mariadb_ = version.contains("MariaDB");
  PrepareSession(endpoint.session_sqls);
  ReadClock();
}

Connection::~Connection() = default;

void Connection::PrepareSession(const std::vector<std::string>& session_sqls) {
  for (std::size_t i = 0; i < session_sqls.size(); ++i) {
    try {
      Query(session_sqls[i]);
    } catch (const ServerError& error) {
      if (error.IsConnectionLost()) throw;
      throw singer::SettingsError(
          fmt::format("Statement {} of session_sqls failed: {}", i + 1, error.what()));
    }
  }
  TimeRoundTrip(std::string(kFixedSession));
  TimeRoundTrip("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
}

void Connection::TimeRoundTrip(const std::string& sql) {
  const auto start = steady_clock::now();
  Query(sql);
  round_trip_ = std::min(round_trip_, floor<singer::Duration>(steady_clock::now() - start));
  ++round_trips_timed_;
}

bool Connection::IsFartherThan(singer::Duration round_trip) {
  constexpr int kRoundTripsToBeSure = 4;
  while (round_trip_ >= round_trip && round_trips_timed_ < kRoundTripsToBeSure) {
    TimeRoundTrip("DO 0");
  }
  return round_trip_ >= round_trip;
}

void Connection::ReadClock() {
  const std::vector<std::string> facts =
      Query(
          "SELECT UTC_TIMESTAMP(6), TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), "
          "CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone)), @@global.read_only, "
          "CONCAT(@@hostname, ':', @@datadir)")
          .at(0);
  server_time_read_at_ = steady_clock::now();
  server_time_ = singer::ParseTime(facts.at(0)).value();
  zone_offset_ = std::chrono::seconds(singer::ParseInteger(facts.at(1)).value_or(0));
  identity_ = facts.at(3);
  is_read_only_ = singer::ParseBoolean(facts.at(2)).value_or(true);
}

TextRows Connection::Query(const std::string& sql) {
  MYSQL* mysql = handle_->get();
  if (mysql_real_query(mysql, sql.data(), sql.size()) != 0) throw handle_->LastError();
  const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_store_result(mysql),
                                                                        &mysql_free_result);
  if (mysql_errno(mysql) != 0) throw handle_->LastError();
  TextRows rows;
  if (!result) return rows;
  while (char** const values = mysql_fetch_row(result.get())) {
    const unsigned long* lengths = mysql_fetch_lengths(result.get());
    std::vector<std::string>& row = rows.emplace_back(mysql_num_fields(result.get()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (values[i] != nullptr) row[i].assign(values[i], lengths[i]);
    }
  }
  return rows;
}

void Connection::BeginSnapshot() { Query("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"); }

void Connection::EndSnapshot() { Query("COMMIT"); }

void Connection::ReadUncommittedOnce() {
  Query("SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
}

singer::Time Connection::Now() const {
  return server_time_ + floor<singer::Duration>(steady_clock::now() - server_time_read_at_);
}

using singer::ReplaceAll;

std::string QuoteName(std::string_view name) { return "`" + ReplaceAll(name, "`", "``") + "`"; }

std::string QuoteText(std::string_view text) {
  return "'" + ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "'", "''") + "'";
}

}  // namespace tap
