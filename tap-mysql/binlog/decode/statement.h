#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tap-mysql/binlog/decode/event.h"

namespace tap::binlog {

struct TableName {
  std::string database;
  std::string table;  // Empty for all of the database.

  // Errs towards yes: it ignores letter case, and a statement's character set is unknown.
  [[nodiscard]] bool MayBe(std::string_view other_database, std::string_view other_table) const;

  bool operator==(const TableName&) const = default;
};

// What a statement in the log does, as far as a copy cares.
struct Statement {
  enum class Kind {
    kHarmless,
    kBegin,
    kCommit,
    kRollback,
    kRollbackToSavepoint,
    kXaStart,
    kXaEnd,
    kXaCommit,
    kXaRollback,
    kPossibleCreation,  // May make `tables`, or let them be seen. Changes none.
    kDefinition,        // Makes, changes, empties or removes `tables`.
    kWrite,             // Through triggers, views and functions it may change any table.
  };

  Kind kind = Kind::kHarmless;
  std::vector<TableName> tables = {};
  std::string xid = {};
};

[[nodiscard]] Statement ClassifyStatement(const Query& query);

}  // namespace tap::binlog
