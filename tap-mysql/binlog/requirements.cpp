#include "tap-mysql/binlog/requirements.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/text.h"
#include "tap-mysql/binlog/source.h"
#include "tap-mysql/mysql/connection.h"

namespace tap::binlog {
namespace {

bool IsDenial(const ServerError& error) { return error.number() == 1227 || error.number() == 1045; }

// MariaDB by default keeps what it replicates out of its own log.
bool DropsReplicatedChanges(Connection& connection) {
  if (connection.is_mariadb()) {
    return connection.Query("SELECT @@log_slave_updates").at(0).at(0) == "0" &&
           !connection
                .Query(
                    "SHOW GLOBAL STATUS WHERE Variable_name IN ('Slaves_running', "
                    "'wsrep_connected') "
                    "AND Value NOT IN ('0', 'OFF')")
                .empty();
  }
  return !connection
              .Query(
                  "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_replica_updates', "
                  "'log_slave_updates') AND Value = 'OFF'")
              .empty() &&
         !connection.Query("SHOW REPLICA STATUS").empty();
}

void CheckFilters(const LogStatus& status, const std::set<std::string>& databases,
                  Shortfalls& found) {
  const auto lists = [](const std::string& list, const std::string& database) {
    return ("," + list + ",").contains("," + database + ",");
  };
  const std::string& logged = status.logged_databases;
  const std::string& ignored = status.ignored_databases;
  if (!logged.empty() || !ignored.empty()) {
    found.costly.emplace_back(
        "The server's binlog_do_db or binlog_ignore_db keeps a TRUNCATE or ALTER out of the log if "
        "the session's default database is filtered, and the copy then misses it. Remove the "
        "filter.");
  }
  for (const std::string& database : databases) {
    if (logged.empty() ? lists(ignored, database) : !lists(logged, database)) {
      found.fatal.push_back(
          fmt::format("The server keeps the database {} out of its binlog. Change binlog_do_db or "
                      "binlog_ignore_db.",
                      database));
    }
  }
}

bool MayDump(const Endpoint& endpoint, const LogPoint& from) {
  Connection connection(endpoint);
  try {
    const auto offset = static_cast<std::uint32_t>(from.offset);
    static_cast<void>(BinlogDump(connection, {from.file, offset}, AtLogEnd::kStop).Next());
  } catch (const ServerError& error) {
    if (error.number() != kLogUnreadable && !IsDenial(error)) throw;
    return !IsDenial(error);
  }
  return true;
}

}  // namespace

Shortfalls FindShortfalls(Connection& connection, const Endpoint& endpoint,
                          const std::vector<Plan>& plans) {
  std::set<std::string> databases;
  for (const Plan& plan : plans) {
    if (plan.method == Method::kLogBased) databases.insert(plan.table->database);
  }
  Shortfalls found;
  if (databases.empty()) return found;
  const std::vector<std::string> facts =
      connection
          .Query(
              "SELECT @@log_bin, @@global.binlog_format, @@global.binlog_row_image, CURRENT_USER()")
          .at(0);
  const bool logs = facts[0] != "0";
  if (!logs) found.fatal.push_back("LOG_BASED needs the binlog. Start the server with log_bin.");
  const auto want = [&](std::string_view setting, const std::string& is, std::string_view value) {
    if (is.starts_with(value)) return;
    found.costly.push_back(fmt::format(
        "The server's {0} is {1}, so LOG_BASED must read changed tables whole. Set {0} = {2}.",
        setting, is, value));
  };
  want("binlog_format", facts[1], "ROW");
  want("binlog_row_image", facts[2], "FULL");

  std::vector<std::string> grants;
  LogPoint end = {"none", 4};  // Any place serves to try the privilege.
  try {
    if (logs) {
      const LogStatus status = ReadLogStatus(connection);
      end = status.end;
      CheckFilters(status, databases, found);
    }
    if (logs && DropsReplicatedChanges(connection)) {
      found.fatal.push_back(
          "The server is a replica that does not log what it replicates. Set log_slave_updates "
          "(log_replica_updates on MySQL), or read from the primary.");
    }
  } catch (const ServerError& error) {
    if (!IsDenial(error)) throw;
    grants.emplace_back("REPLICATION CLIENT");
  }
  if (!MayDump(endpoint, end)) grants.emplace_back("REPLICATION SLAVE");
  if (!grants.empty()) {
    const std::size_t at = facts[3].rfind('@');
    found.fatal.push_back(fmt::format("LOG_BASED needs more privileges: GRANT {} ON *.* TO {}@{};",
                                      singer::Join(grants, ", "), QuoteName(facts[3].substr(0, at)),
                                      QuoteName(facts[3].substr(at + 1))));
  }
  return found;
}

}  // namespace tap::binlog
