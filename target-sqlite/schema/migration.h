#pragma once

#include <string>
#include <vector>

#include "target-sqlite/schema/directory.h"

namespace target {

// Brings a file of format 1 to the current format, and returns the tables that changed. It converts
// all that the ledger knows the source's types of. Collations, and other taps' long numbers, follow
// with each table's next SCHEMA. REQUIRES: a transaction, and the ledger is of version 1.
[[nodiscard]] std::vector<std::string> MigrateFromFormat1(Database& db, TableDirectory& directory);

}  // namespace target
