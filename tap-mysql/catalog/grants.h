#pragma once

#include <map>
#include <string>

#include "tap-mysql/catalog/table.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {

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
