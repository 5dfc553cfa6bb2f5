#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "tap-mysql/binlog/decode/lexicon.h"
#include "tap-mysql/binlog/decode/position.h"
#include "tap-mysql/mysql/binlog_dump.h"
#include "tap-mysql/mysql/connection.h"

namespace tap::binlog {

struct LogStatus {
  LogPoint end;
  // Lists with commas, from binlog_do_db and binlog_ignore_db.
  std::string logged_databases;
  std::string ignored_databases;
  std::string gtids;  // On MySQL.
};

// Throws SettingsError if the log is off.
[[nodiscard]] LogStatus ReadLogStatus(Connection& connection);

// The end of the log, which may hold transactions that no SELECT sees yet.
[[nodiscard]] LogPoint LogEnd(Connection& connection);

// A dump with a connection of its own.
class OpenLog {
 public:
  // Throws ServerError, also if the endpoint no longer leads to `server`.
  OpenLog(const Endpoint& endpoint, const std::string& server, const DumpStart& start,
          AtLogEnd at_end);

  [[nodiscard]] std::optional<std::string_view> Next() { return dump_->Next(); }

  // For when the log is known to go on. Throws ServerError, as a lost connection, if it ends.
  [[nodiscard]] std::string_view Expect();

 private:
  Connection connection_;
  std::optional<BinlogDump> dump_;
};

// One server's log, and where places in it lie. Every call throws ServerError.
class Source {
 public:
  // The endpoint must outlive it.
  explicit Source(const Endpoint& endpoint);

  [[nodiscard]] Connection& connection() { return connection_; }
  [[nodiscard]] bool folds_names() const { return folds_names_; }

  // A recent end of the log, once every later SELECT sees all that lies before it.
  [[nodiscard]] Position SettledEnd();

  // Begins a snapshot that sees all before the result. On MariaDB it sees nothing after it.
  [[nodiscard]] Position BeginSnapshot();

  // Where to carry on from `saved` in this server's log, or else why that cannot be done.
  struct Located {
    std::optional<Position> position;
    std::string why_not = {};
  };
  [[nodiscard]] Located Locate(const Position& saved);

  [[nodiscard]] std::unique_ptr<OpenLog> Open(const LogPoint& from, AtLogEnd at_end) const;

 private:
  [[nodiscard]] Position ReadEnd();
  [[nodiscard]] LogPoint CommittedPoint();
  [[nodiscard]] std::size_t CountCommitsUnderWay();
  [[nodiscard]] Position Dated(Position position);
  [[nodiscard]] std::optional<std::int64_t> FileBegun(const LogPoint& point);
  [[nodiscard]] Located FollowFailover(const GtidSet& seen);

  const Endpoint& endpoint_;
  Connection connection_;
  std::string server_;
  bool folds_names_ = false;
  std::optional<Position> end_;  // No earlier than any position that is to be located.
  std::map<LogPoint, std::optional<std::int64_t>> files_begun_;
  std::map<std::string, Located> failovers_;
};

// Answers each question with a query, and so throws ServerError. The connection must outlive it.
class ServerLexicon : public Lexicon {
 public:
  explicit ServerLexicon(Connection& connection) : connection_(connection) {}

  std::vector<std::string> Characters(const std::string& charset, std::string_view prefix) override;
  std::optional<std::string> Label(const Table& table, const Column& column,
                                   std::uint64_t value) override;

 private:
  Connection& connection_;
};

}  // namespace tap::binlog
