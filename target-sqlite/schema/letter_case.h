#pragma once

#include "target-sqlite/schema/layout.h"
#include "target-sqlite/sqlite/database.h"

// A caseless column is COLLATE NOCASE, and as a rule so is the primary key's index: an edit of case
// in a key then updates its row, and foreign keys find their parents. But NOCASE equates some keys
// that a source keeps apart: I and i in Turkish, ch and cH in Czech, texts that differ after a NUL,
// and any in a key that the source does not enforce. Once two such keys meet, the table is rebuilt
// with an index that compares bytes, for as long as both are there. Its columns stay caseless.
namespace target {

// Whether one of the rows may be another row of the source than a stored or an incoming one whose
// key NOCASE takes for the same. REQUIRES: the layout's key ignores case.
[[nodiscard]] bool KeysClash(Database& db, const Layout& layout, const StreamSchema& schema,
                             Rows rows);

[[nodiscard]] bool StoredKeysClash(Database& db, const Layout& layout);

}  // namespace target
