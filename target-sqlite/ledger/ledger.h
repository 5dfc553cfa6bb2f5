#pragma once

#include "target-sqlite/sqlite/database.h"

// The target's own tables, which change in the same transactions as the rows. docs/target.md
// describes them. Every other function of this folder REQUIRES that they exist.
namespace target {

// Throws Error if they are of a later version.
[[nodiscard]] bool HasLedger(Database& db);

void CreateLedger(Database& db);

// Such a file can be read as it is, and must be migrated before a row is written.
[[nodiscard]] bool IsFormat1(Database& db);
void MarkLedgerCurrent(Database& db);

}  // namespace target
