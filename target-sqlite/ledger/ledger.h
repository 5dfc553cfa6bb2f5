#pragma once

#include <optional>
#include <string>

#include "target-sqlite/sqlite/database.h"

// The target's own tables, which change in the same transactions as the rows. docs/target.md
// describes them. Every other function of this folder REQUIRES that they exist.
namespace target {

// Throws Error if they are of a later version.
[[nodiscard]] bool HasLedger(Database& db);

void CreateLedger(Database& db);

// Such a file can be read as it is, and must be migrated before a row is written.
[[nodiscard]] bool IsFormat1(Database& db);
void MigrateLedger(Database& db);

// Lets this connection alone read the bookmarks of a file of format 1, and leaves the file as it
// is.
void BorrowFormat1Bookmarks(Database& db);

// The state that was last published.
[[nodiscard]] std::optional<std::string> FindState(Database& db, const std::string& state_id);
void SaveState(Database& db, const std::string& state_id, const std::string& value);

}  // namespace target
