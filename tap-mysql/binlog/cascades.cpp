#include "tap-mysql/binlog/cascades.h"

#include <algorithm>

#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/mysql/quote.h"
#include "tap-mysql/mysql/server_error.h"

namespace tap::binlog {
namespace {

bool Acts(const ForeignKey& key) {
  return key.parent_update_edits || key.parent_delete_edits || key.parent_delete_removes;
}

// Adds the changes to a table's parents that bring about `effect` in it.
void AddCauses(const Cascade effect, const TableSet& tables, std::vector<Cascade>& found) {
  const auto add = [&](const Cascade& cause) {
    if (std::ranges::find(found, cause) != found.end()) return;
    found.push_back(cause);
    AddCauses(cause, tables, found);
  };
  const Table& child = *effect.parent;
  for (const ForeignKey& key : child.foreign_keys) {
    if (!Acts(key)) continue;
    const Table* parent = tables.at({key.parent_database, key.parent_table}).get();
    if (effect.edited == nullptr) {
      if (key.parent_delete_removes) add({parent, nullptr});
      continue;
    }
    const auto is_edited = [&](const std::string& name) {
      return child.FindColumn(name) == effect.edited;
    };
    if (std::ranges::none_of(key.columns, is_edited)) continue;
    if (key.parent_delete_edits) add({parent, nullptr});
    if (!key.parent_update_edits) continue;
    for (const std::string& name : key.parent_columns) add({parent, parent->FindColumn(name)});
  }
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

void AddAncestors(Connection& connection, TableSet& tables) {
  while (true) {
    TableSet parents;
    std::vector<Table*> undescribed;
    for (const auto& entry : tables) {
      for (const ForeignKey& key : entry.second->foreign_keys) {
        const TableKey name(key.parent_database, key.parent_table);
        if (!Acts(key) || tables.contains(name) || parents.contains(name)) continue;
        const auto parent = std::make_shared<Table>();
        std::tie(parent->database, parent->name) = name;
        undescribed.push_back(parent.get());
        parents[name] = parent;
      }
    }
    if (parents.empty()) return;
    DescribeTables(connection, undescribed);
    for (Table* parent : undescribed) ReadForeignKeyRules(connection, *parent);
    tables.merge(parents);
  }
}

std::set<const Table*> FindVeiled(Connection& connection, const TableSet& tables) {
  // Only a user with SELECT on the whole database is told that a table does not exist. That saves
  // a query for each table.
  constexpr unsigned kNoSuchTable = 1146;
  std::map<std::string, bool> wholly_granted;
  std::set<const Table*> veiled;
  for (const auto& [key, table] : tables) {
    const std::string database = QuoteName(key.first) + ".";
    const auto [granted, added] = wholly_granted.try_emplace(database);
    if (added) {
      granted->second = ErrorOf(connection, "SELECT 1 FROM " + database +
                                                "tap_mysql_no_such_table") == kNoSuchTable;
    }
    if (!granted->second &&
        ErrorOf(connection, "SHOW CREATE TABLE " + database + QuoteName(key.second)) != 0) {
      veiled.insert(table.get());
    }
  }
  return veiled;
}

std::vector<Cascade> CascadesInto(const Table& table, const TableSet& tables) {
  std::vector<Cascade> found;
  if (std::ranges::none_of(table.foreign_keys, Acts)) return found;
  AddCauses({&table, nullptr}, tables, found);
  for (const Column& column : table.columns) AddCauses({&table, &column}, tables, found);
  return found;
}

}  // namespace tap::binlog
