#pragma once

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/schema/layout.h"

// Taps spell dates and bytes in different ways. A key that changed its spelling would double its
// row.
namespace target {

// Gives each column the form that spells incoming values as the stored rows spell theirs.
// REQUIRES: the table has the layout's columns.
void FollowStoredSpelling(Database& db, const StreamSchema& schema, Origin origin, Layout& layout);

// Where a key column has gone from dates to date-times or back, respells the stored keys.
void RespellDateKeys(Database& db, const Layout& layout);

}  // namespace target
