#pragma once

#include <string>

#include "target-sqlite/settings.h"
#include "target-sqlite/sqlite/database.h"

namespace target {

// For these the file need not have a ledger.

// An object for each table, as --status prints it in JSON.
[[nodiscard]] singer::Json TableStatus(Database& db);

// A line for each of those tables that is no longer kept current.
[[nodiscard]] std::string NotCurrent(const singer::Json& tables);

// The tables' freshness and the recent runs.
[[nodiscard]] std::string Status(Database& db, ReportFormat format);

}  // namespace target
