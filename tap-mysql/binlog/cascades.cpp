#include "tap-mysql/binlog/cascades.h"

#include <algorithm>

#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/catalog/foreign_keys.h"

namespace tap::binlog {
namespace {

bool Acts(const ForeignKey& key) {
  return key.parent_update_edits || key.parent_delete_edits || key.parent_delete_removes;
}

// Adds the changes to a table's parents that bring about `effect` in it.
void AddCauses(const Cascade effect, const TableSet& tables, std::vector<Cascade>& found) {
  const auto add = [&](const Cascade& cause) {
    if (std::ranges::contains(found, cause)) return;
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
  Grants grants(connection);
  std::set<const Table*> veiled;
  for (const auto& [key, table] : tables) {
    if (!grants.CoverWhole(*table)) veiled.insert(table.get());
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
