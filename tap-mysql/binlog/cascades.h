#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tap-mysql/catalog/table.h"
#include "tap-mysql/mysql/connection.h"

namespace tap::binlog {

using TableKey = std::pair<std::string, std::string>;  // Database and name.
using TableSet = std::map<TableKey, std::shared_ptr<const Table>>;

// A change to `parent` that foreign keys may pass down to a table, of which the log says nothing.
struct Cascade {
  const Table* parent = nullptr;   // It has no columns if the user cannot see it.
  const Column* edited = nullptr;  // Null for the deletion of a row.

  bool operator==(const Cascade&) const = default;
};

// Describes and adds the tables from which changes may cascade into `tables`, at any remove.
void AddAncestors(Connection& connection, TableSet& tables);

// Those whose foreign keys may be hidden from the user, who lacks SELECT on the whole table.
[[nodiscard]] std::set<const Table*> FindVeiled(Connection& connection, const TableSet& tables);

// REQUIRES: `tables` holds the table's ancestors.
[[nodiscard]] std::vector<Cascade> CascadesInto(const Table& table, const TableSet& tables);

}  // namespace tap::binlog
