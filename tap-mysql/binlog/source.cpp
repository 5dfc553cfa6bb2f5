#include "tap-mysql/binlog/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/signals.h"
#include "common/text.h"
#include "tap-mysql/binlog/decode/log_reader.h"
#include "tap-mysql/mysql/connection.h"

namespace tap::binlog {
namespace {

constexpr unsigned kSyntaxError = 1064;
constexpr unsigned kDumpLost = 2013;

std::string IdentityOf(Connection& connection) {
  return connection.Query(connection.is_mariadb() ? "SELECT @@server_id" : "SELECT @@server_uuid")
      .at(0)
      .at(0);
}

std::string_view StemOf(const LogPoint& point) {
  return std::string_view(point.file).substr(0, point.file.rfind('.'));
}

}  // namespace

LogStatus ReadLogStatus(Connection& connection) {
  TextRows rows;
  try {
    rows =
        connection.Query(connection.is_mariadb() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS");
  } catch (const ServerError& error) {
    if (error.number() != kSyntaxError) throw;
    rows = connection.Query("SHOW MASTER STATUS");  // Before MySQL 8.2.
  }
  if (rows.empty()) throw singer::SettingsError("The server's binlog is off. Set log_bin.");
  std::vector<std::string>& row = rows[0];
  row.resize(5);
  return {{row[0], singer::CountIn(row[1])}, row[2], row[3], row[4]};
}

LogPoint LogEnd(Connection& connection) { return ReadLogStatus(connection).end; }

OpenLog::OpenLog(const Endpoint& endpoint, const std::string& server, const DumpStart& start,
                 AtLogEnd at_end)
    : connection_(endpoint) {
  if (IdentityOf(connection_) != server) {
    throw ServerError(kDumpLost, "Another server now answers at " + endpoint.Describe());
  }
  dump_.emplace(connection_, start, at_end);
}

std::string_view OpenLog::Expect() {
  const std::optional<std::string_view> event = Next();
  if (!event) throw ServerError(kDumpLost, "The server ended the binlog early");
  return *event;
}

Source::Source(const Endpoint& endpoint)
    : endpoint_(endpoint),
      connection_(endpoint),
      server_(IdentityOf(connection_)),
      folds_names_(connection_.Query("SELECT @@lower_case_table_names").at(0).at(0) != "0") {}

// Both servers' GTIDs are read before the offset, so none lies after it.
Position Source::ReadEnd() {
  std::string gtids;
  if (connection_.is_mariadb()) gtids = connection_.Query("SELECT @@gtid_binlog_pos").at(0).at(0);
  const LogStatus status = ReadLogStatus(connection_);
  if (!connection_.is_mariadb() &&
      connection_.Query("SELECT @@global.gtid_mode").at(0).at(0) == "ON") {
    gtids = status.gtids;
  }
  end_ = {status.end, server_, 0, GtidSet::Parse(gtids).value_or(GtidSet())};
  return *end_;
}

// MySQL does not say how far its log is committed. But transactions commit in the log's order, so
// once no more are under way than have been logged since `end`, none of them lies before it.
Position Source::SettledEnd() {
  constexpr std::chrono::minutes kLongestWait(5);
  const Position end = ReadEnd();
  const singer::Time deadline = connection_.Now() + kLongestWait;
  LogPoint newest = end.point;
  std::size_t logged_since = 0;
  singer::Duration pause = std::chrono::milliseconds(1);
  while (connection_.is_mariadb() ? CommittedPoint() < end.point
                                  : CountCommitsUnderWay() > logged_since) {
    if (connection_.Now() > deadline) {
      throw singer::Error(
          "A transaction has been in the binlog for five minutes without committing. Check "
          "semi-synchronous replication, and sessions that have set gtid_next.",
          singer::ExitCode::kRetry);
    }
    singer::Sleep(pause);
    const LogPoint now = LogEnd(connection_);
    const bool grew = std::exchange(newest, now) != now;
    logged_since += grew ? 1 : 0;
    if (!grew) pause = std::min<singer::Duration>(pause * 2, std::chrono::milliseconds(200));
  }
  return Dated(end);
}

// Inside a snapshot, that snapshot's.
LogPoint Source::CommittedPoint() {
  LogPoint point;
  for (const auto& row : connection_.Query("SHOW STATUS LIKE 'Binlog\\_snapshot\\_%'")) {
    if (singer::Lower(row[0]).ends_with("file")) point.file = row[1];
    if (singer::Lower(row[0]).ends_with("position")) point.offset = singer::CountIn(row[1]);
  }
  return point;
}

// A transaction owns its GTID, or counts as anonymous, from when it is logged until it is visible.
std::size_t Source::CountCommitsUnderWay() {
  const std::string owned = connection_.Query("SELECT @@global.gtid_owned").at(0).at(0);
  const TextRows anonymous =
      connection_.Query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'");
  return static_cast<std::size_t>(std::ranges::count(owned, '#')) +
         (anonymous.empty() ? 0 : singer::CountIn(anonymous[0][1]));
}

Position Source::BeginSnapshot() {
  // MySQL's snapshot has a known place only if the log stood still while it was begun.
  const singer::Time deadline = connection_.Now() + std::chrono::milliseconds(300);
  while (true) {
    Position position = SettledEnd();
    connection_.BeginSnapshot();
    if (connection_.is_mariadb()) {
      position.point = std::max(position.point, CommittedPoint());
      return Dated(position);
    }
    if (LogEnd(connection_) == position.point || connection_.Now() > deadline) return position;
    connection_.EndSnapshot();
  }
}

Position Source::Dated(Position position) {
  const auto known = std::ranges::find_if(files_begun_, [&](const auto& each) {
    return each.second && each.first.file == position.point.file;
  });
  const auto begun = known != files_begun_.end() ? known->second : FileBegun(position.point);
  if (!begun) throw ServerError(kLogUnreadable, "The server cannot send " + position.point.Text());
  position.file_begun = *begun;
  return position;
}

// Nothing if the server has no such place.
std::optional<std::int64_t> Source::FileBegun(const LogPoint& point) {
  if (const auto found = files_begun_.find(point); found != files_begun_.end()) {
    return found->second;
  }
  LogListener deaf;
  LogReader reader({{}, {}, -1, {}}, deaf);
  try {
    const std::unique_ptr<OpenLog> log = Open(point, AtLogEnd::kStop);
    while (reader.position().file_begun < 0) reader.Read(log->Expect());
  } catch (const ServerError& error) {
    if (error.number() != kLogUnreadable) throw;
    return files_begun_[point] = std::nullopt;
  }
  return files_begun_[point] = reader.position().file_begun;
}

Source::Located Source::Locate(const Position& saved) {
  if (!saved.server.empty() && saved.server != server_) {
    const auto [known, added] = failovers_.try_emplace(saved.gtids.Text());
    if (added) known->second = FollowFailover(saved.gtids);
    return known->second;
  }
  if (!end_ || end_->point < saved.point) end_ = ReadEnd();
  static const Located kRestarted = {std::nullopt, "the server's binlog has been started again"};
  if (end_->point < saved.point || StemOf(end_->point) != StemOf(saved.point)) return kRestarted;
  const auto begun = saved.point.offset > UINT32_MAX ? std::nullopt : FileBegun(saved.point);
  if (!begun) {
    return {std::nullopt,
            fmt::format("the server no longer has its binlog from {}", saved.point.Text())};
  }
  if (!saved.server.empty() && *begun != saved.file_begun) return kRestarted;
  return {Position{saved.point, server_, *begun, saved.gtids}};
}

// Finds the first transaction that was not seen. Reading on from there may repeat some that were,
// which is harmless since all later ones are repeated too.
Source::Located Source::FollowFailover(const GtidSet& seen) {
  const Position end = SettledEnd();
  static const Located kLost = {
      std::nullopt, "this is another server, and its GTIDs do not show where to carry on"};
  if (seen.empty() || !end.gtids.Contains(seen)) return kLost;
  LogListener deaf;
  Position start;
  start.server = server_;
  start.gtids = seen;
  LogReader reader(start, deaf);
  try {
    OpenLog log(endpoint_, server_,
                {"", 4, connection_.is_mariadb() ? seen.Text() : seen.Encoded()}, AtLogEnd::kStop);
    while (const std::optional<std::string_view> event = log.Next()) {
      reader.Read(*event);
      if (!reader.InTransaction()) continue;
      Position first = reader.position();
      first.point.offset -= event->size();
      first.gtids = seen;
      return {first};
    }
  } catch (const ServerError& error) {
    if (error.number() != kLogUnreadable) throw;
    return kLost;
  }
  return seen.Contains(end.gtids) ? Located{end} : kLost;
}

std::unique_ptr<OpenLog> Source::Open(const LogPoint& from, AtLogEnd at_end) const {
  // A dump that waits is never silent for long, unless its connection is dead.
  Endpoint endpoint = endpoint_;
  if (at_end == AtLogEnd::kWait) {
    endpoint.read_timeout =
        std::min<singer::Duration>(endpoint.read_timeout, std::chrono::minutes(1));
  }
  return std::make_unique<OpenLog>(
      endpoint, server_, DumpStart{from.file, static_cast<std::uint32_t>(from.offset)}, at_end);
}

std::vector<std::string> ServerLexicon::Characters(const std::string& charset,
                                                   std::string_view prefix) {
  std::string hex;
  for (const char byte : prefix) hex += fmt::format("{:02X}", static_cast<unsigned char>(byte));
  std::vector<std::string> codes;
  for (int last = 0; last < 256; ++last) {
    codes.push_back(fmt::format("CONVERT(x'{}{:02X}' USING {})", hex, last, QuoteName(charset)));
  }
  return connection_.Query("SELECT " + singer::Join(codes, ", ")).at(0);
}

std::optional<std::string> ServerLexicon::Label(const Table& table, const Column& column,
                                                std::uint64_t value) {
  const TextRows rows = connection_.Query(
      fmt::format("SELECT {0} FROM {1} WHERE CAST({0} + 0 AS UNSIGNED) = {2} LIMIT 1",
                  QuoteName(column.name), table.QuotedName(), value));
  return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
}

}  // namespace tap::binlog
