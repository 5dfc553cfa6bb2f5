#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tap-mysql/catalog/table.h"
#include "tap-mysql/mysql/connection.h"

// What a user who has only SELECT can learn of a table's foreign keys.
namespace tap {

// Each text begins with a rule as the server spells it, such as "SET NULL", or is empty.
void SetRules(ForeignKey& key, std::string_view on_update, std::string_view on_delete);

// MariaDB hides the rules of foreign keys from a user who has only SELECT. This reads them from the
// table's definition, with one query if any is unknown, and assumes the worst if it cannot.
void ReadForeignKeyRules(Connection& connection, Table& table);

// Tries what the user may do, which also covers privileges that come through a role.
class Grants {
 public:
  explicit Grants(Connection& connection) : connection_(connection) {}

  // With SELECT on only some of a table's columns, the user may not see its foreign keys.
  [[nodiscard]] bool CoverWhole(const Table& table);

 private:
  Connection& connection_;
  std::map<std::string, bool> cover_database_;
};

}  // namespace tap
