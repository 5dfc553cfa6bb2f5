#include "tap-mysql/catalog/grants.h"

#include "tap-mysql/mysql/quote.h"
#include "tap-mysql/mysql/server_error.h"

namespace tap {
namespace {

// Zero if the statement succeeds.
unsigned ErrorOf(Connection& connection, const std::string& sql) {
  try {
    connection.Query(sql);
  } catch (const ServerError& error) {
    if (error.IsConnectionLost()) throw;
    return error.number();
  }
  return 0;
}

}  // namespace

bool Grants::CoverWhole(const Table& table) {
  // Only a user with SELECT on the whole database is told that a table does not exist. That saves
  // a query for each table.
  constexpr unsigned kNoSuchTable = 1146;
  const std::string database = QuoteName(table.database) + ".";
  const auto [covered, added] = cover_database_.try_emplace(database);
  if (added) {
    covered->second = ErrorOf(connection_, "SELECT 1 FROM " + database +
                                               "tap_mysql_no_such_table") == kNoSuchTable;
  }
  return covered->second || ErrorOf(connection_, "SHOW CREATE TABLE " + table.QuotedName()) == 0;
}

}  // namespace tap
