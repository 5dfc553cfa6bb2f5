#pragma once

#include <map>
#include <string>

#include "tap-mysql/catalog/table.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {

// Asks the server how its collations compare. Their names do not tell: most that ignore case equate
// i with I and ch with cH, but Turkish, Czech and even latin7_general_ci do not.
class Collations {
 public:
  explicit Collations(Connection& connection) : connection_(connection) {}

  // Whether the primary key has a caseless column, and the table can never hold two keys that
  // differ only in the case of ASCII letters in such columns.
  [[nodiscard]] bool KeyIsCaseless(const Table& table);

 private:
  [[nodiscard]] bool IgnoresAllAsciiCase(const Column& column);

  Connection& connection_;
  std::map<std::string, bool> answers_;
};

}  // namespace tap
