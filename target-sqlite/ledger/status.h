#pragma once

#include <string>

#include "target-sqlite/settings.h"
#include "target-sqlite/sqlite/database.h"

namespace target {

// The tables' freshness and the recent runs. The file need not have a ledger.
[[nodiscard]] std::string Status(Database& db, ReportFormat format);

}  // namespace target
