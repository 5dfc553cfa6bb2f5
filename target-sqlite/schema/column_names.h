#pragma once

#include <map>
#include <set>
#include <string>

#include "target-sqlite/ledger/tables.h"
#include "target-sqlite/schema/layout.h"
#include "target-sqlite/schema/table_info.h"

// Which column each field gets, beside other fields and the user's own columns.
namespace target {

// The stored columns that no field may take, in lower case.
// REQUIRES: `fields` have their own names still.
[[nodiscard]] std::set<std::string> UsersColumns(const Columns& fields, const TableInfo& stored,
                                                 const TableEntry& entry);

// Fields may differ only in letter case, and columns may not. A field that has a column keeps it;
// the others take their own name, or that name and a number, which `renamed` then holds. None takes
// a name in `reserved`, which is in lower case.
void MakeNamesDistinct(Columns& fields, const TableInfo& stored,
                       const std::set<std::string>& reserved,
                       std::map<std::string, std::string>& renamed);

// Of the table once it has the `planned` columns too.
[[nodiscard]] std::map<std::string, ColumnUse> ColumnUses(const Columns& planned,
                                                          const TableInfo& stored,
                                                          const std::set<std::string>& users);

}  // namespace target
