#pragma once

#include <string_view>

#include "tap-mysql/catalog/table.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {

// Each text begins with a rule as the server spells it, such as "SET NULL", or is empty.
void SetRules(ForeignKey& key, std::string_view on_update, std::string_view on_delete);

// MariaDB hides the rules of foreign keys from a user who has only SELECT. This reads them from the
// table's definition, with one query if any is unknown, and assumes the worst if it cannot.
void ReadForeignKeyRules(Connection& connection, Table& table);

}  // namespace tap
