#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tap-mysql/mysql/cell.h"

// What information_schema says of the source.
namespace tap {

struct Column {
  std::string name;
  std::string data_type;    // "int"
  std::string column_type;  // "int(10) unsigned"
  std::string charset;      // Empty unless the column holds characters.
  std::string collation;
  std::string expression;  // Of a generated column.
  ColumnKind kind = ColumnKind::kText;
  int fraction_digits = 0;  // Of a time.
  bool nullable = true;
  bool auto_increment = false;
  bool is_virtual = false;
  bool stamped_by_server = false;  // Every INSERT and UPDATE sets it to the time, or to NULL.
  bool changes_unwritten = false;  // A virtual column that depends on the clock or on chance.

  [[nodiscard]] bool IsCaseless() const { return collation.ends_with("_ci"); }
  [[nodiscard]] bool HasScale() const { return column_type.contains(','); }  // Of a number.
};

struct Index {
  std::string name;
  std::vector<std::string> columns;
  bool ordered = true;  // A B-tree, which FULLTEXT, SPATIAL and HASH indexes are not.
  bool plain = true;    // Ascending, and over whole values.
  bool unique = false;
};

struct ForeignKey {
  std::string name;
  std::vector<std::string> columns;
  std::string parent_database;
  std::string parent_table;
  std::vector<std::string> parent_columns;
  // What the server does to this table's rows, without a stamp or a binlog event.
  bool rules_known = false;
  bool parent_update_edits = false;
  bool parent_delete_edits = false;
  bool parent_delete_removes = false;
};

struct Table {
  std::string database;
  std::string name;
  std::string engine;
  bool is_view = false;
  bool system_versioned = false;
  // When it was made or last altered. Empty for a view, and for a partitioned table, in which
  // that changes with every new partition.
  std::string created;
  std::uint64_t estimated_rows = 0;
  std::uint64_t estimated_bytes = 0;
  std::vector<Column> columns;
  Index primary_key;  // No columns if there is none.
  std::vector<Index> indexes;
  std::vector<ForeignKey> foreign_keys;

  // With its database, as SQL.
  [[nodiscard]] std::string QuotedName() const;

  // MyISAM, Aria and MEMORY have none.
  [[nodiscard]] bool HasSnapshots() const;

  // Whether the binlog shows the changes of its rows.
  [[nodiscard]] bool HasBinlog() const;

  // A column that the server stamps, one with an index if there is a choice. Null if there is none.
  [[nodiscard]] const Column* StampedColumn() const;

  [[nodiscard]] std::vector<std::string> ColumnNames() const;

  // Changes with the name, type or place of any column, since the binlog gives values by place.
  [[nodiscard]] std::string Layout() const;

  // REQUIRES: `column` is an element of `columns`.
  [[nodiscard]] std::size_t PlaceOf(const Column& column) const {
    return static_cast<std::size_t>(&column - columns.data());
  }

  // Null if there is none. Letter case counts only to break a tie, as in MySQL.
  [[nodiscard]] const Column* FindColumn(std::string_view column) const;

  // Whether `column` names rows: it is in the primary key or a foreign key, or is unique by itself
  // and so may be what another table's foreign key refers to.
  [[nodiscard]] bool IsIdentifier(const Column& column) const;

  // Whether an index begins with `column`.
  [[nodiscard]] bool IsIndexed(const Column& column) const;
};

}  // namespace tap
