#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.h"
#include "common/time.h"
#include "tap-mysql/mysql/endpoint.h"

namespace tap {

// An error from the server or the client library, with its number.
class ServerError : public singer::Error {
 public:
  ServerError(unsigned number, const std::string& message);

  [[nodiscard]] unsigned number() const { return number_; }

  // The server cannot be reached, or has dropped the connection.
  [[nodiscard]] bool IsConnectionLost() const;

  // The table is no longer as it was discovered.
  [[nodiscard]] bool IsSchemaChange() const;

 private:
  unsigned number_;
};

class Handle;

// From this round trip on, a server counts as distant.
inline constexpr singer::Duration kDistantRoundTrip = std::chrono::milliseconds(5);

// NULL is the empty text.
using TextRows = std::vector<std::vector<std::string>>;

// A read-only session at UTC, in utf8mb4, with an empty SQL mode and REPEATABLE READ. For one
// thread at a time. Every call throws ServerError.
class Connection {
 public:
  explicit Connection(const Endpoint& endpoint);
  ~Connection();

  // For results that are small enough to hold. RowReader streams the others.
  TextRows Query(const std::string& sql);

  void BeginSnapshot();
  void EndSnapshot();

  // Makes the next statement, and it alone, see rows that are not committed.
  // REQUIRES: no snapshot is open.
  void ReadUncommittedOnce();

  // The server's clock.
  [[nodiscard]] singer::Time Now() const;
  // How far the server's own time zone is ahead of UTC.
  [[nodiscard]] singer::Duration zone_offset() const { return zone_offset_; }
  // The quickest so far. It tells how far the server is, which a tunnel's address would not.
  [[nodiscard]] singer::Duration round_trip() const { return round_trip_; }
  // Makes sure with more round trips, since a busy machine can delay one or two.
  [[nodiscard]] bool IsFartherThan(singer::Duration round_trip);
  // Tells apart servers that are reached at one address.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  [[nodiscard]] bool is_mariadb() const { return is_mariadb_; }
  [[nodiscard]] bool is_read_only() const { return is_read_only_; }

  [[nodiscard]] Handle& handle() { return *handle_; }

 private:
  void PrepareSession(const std::vector<std::string>& session_sqls);
  void ReadClock();
  void TimeRoundTrip(const std::string& sql);

  std::unique_ptr<Handle> handle_;
  std::string identity_;
  bool is_mariadb_ = false;
  bool is_read_only_ = false;
  singer::Time server_time_;
  std::chrono::steady_clock::time_point server_time_read_at_;
  singer::Duration zone_offset_{};
  singer::Duration round_trip_ = singer::Duration::max();
  int round_trips_timed_ = 0;
};

[[nodiscard]] std::string QuoteName(std::string_view name);

// A string literal that takes the collation of the column that it is compared with.
// REQUIRES: the session of a Connection, in which backslashes escape.
[[nodiscard]] std::string QuoteText(std::string_view text);

}  // namespace tap
