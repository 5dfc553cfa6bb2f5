#include "tap-mysql/catalog/foreign_keys.h"

#include <algorithm>

#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

std::string_view After(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? "" : text.substr(at + marker.size());
}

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

void SetRules(ForeignKey& key, std::string_view on_update, std::string_view on_delete) {
  key.rules_known = true;
  key.parent_update_edits = on_update.starts_with("CASCADE") || on_update.starts_with("SET ");
  key.parent_delete_edits = on_delete.starts_with("SET ");
  key.parent_delete_removes = on_delete.starts_with("CASCADE");
}

void ReadForeignKeyRules(Connection& connection, Table& table) {
  if (std::ranges::all_of(table.foreign_keys, &ForeignKey::rules_known)) return;
  std::string definition;
  try {
    definition = connection.Query("SHOW CREATE TABLE " + table.QuotedName()).at(0).at(1);
  } catch (const ServerError& error) {
    if (error.IsConnectionLost()) throw;
  }
  for (ForeignKey& key : table.foreign_keys) {
    const std::string_view clause =
        After(After(definition, "\n  CONSTRAINT " + QuoteName(key.name) + " FOREIGN KEY"),
              ") REFERENCES ");
    const std::string_view rules = After(clause, QuoteName(key.parent_columns.back()) + ")");
    const std::string_view line = rules.substr(0, rules.find('\n'));
    if (rules.empty()) {
      SetRules(key, "CASCADE", "SET NULL");
      key.parent_delete_removes = true;
    } else {
      SetRules(key, After(line, "ON UPDATE "), After(line, "ON DELETE "));
    }
  }
}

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
