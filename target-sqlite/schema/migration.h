#pragma once

#include <string>
#include <vector>

#include "target-sqlite/schema/directory.h"

namespace target {

// Brings a file of format 1 to the current format, and returns the tables that changed. It converts
// what the ledger tells enough about. Collations and the remaining long numbers follow with each
// table's next SCHEMA. REQUIRES: a transaction, and the ledger is of version 1.
[[nodiscard]] std::vector<std::string> MigrateFromFormat1(Database& db, TableDirectory& directory);

// Says what changed, and which of the user's views, indexes and triggers must follow.
void LogMigration(Database& db, const std::string& path, const std::vector<std::string>& changed);

}  // namespace target
