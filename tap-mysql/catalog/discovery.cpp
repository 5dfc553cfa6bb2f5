#include "tap-mysql/catalog/discovery.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/signals.h"
#include "common/text.h"
#include "tap-mysql/catalog/foreign_keys.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

using singer::CountIn;
using TextRow = std::vector<std::string>;

// With more tables than this, asking for whole databases is faster than listing names.
constexpr std::size_t kMostNamesInQuery = 200;

// What to select from information_schema.COLUMNS.
constexpr std::string_view kColumnFacts =
    "COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, CHARACTER_SET_NAME, DATETIME_PRECISION, "
    "IS_NULLABLE, EXTRA, COLUMN_DEFAULT, GENERATION_EXPRESSION, COLLATION_NAME, "
    "ORDINAL_POSITION";

ColumnKind KindOf(const Column& column) {
  const std::string& type = column.data_type;
  if (type.ends_with("point") || type.ends_with("linestring") || type.ends_with("polygon") ||
      type.starts_with("geom")) {
    return ColumnKind::kSpatial;
  }
  if (type.ends_with("int")) {
    return column.column_type.contains("unsigned") ? ColumnKind::kUnsigned : ColumnKind::kSigned;
  }
  if (type.ends_with("blob") || type.ends_with("binary") || type == "vector") {
    return ColumnKind::kBinary;
  }
  static const std::map<std::string_view, ColumnKind> kKinds = {
      {"year", ColumnKind::kUnsigned},     {"bit", ColumnKind::kBit},
      {"decimal", ColumnKind::kDecimal},   {"float", ColumnKind::kFloat},
      {"double", ColumnKind::kDouble},     {"date", ColumnKind::kDate},
      {"datetime", ColumnKind::kDateTime}, {"timestamp", ColumnKind::kTimestamp},
      {"time", ColumnKind::kTime}};
  const auto found = kKinds.find(type);
  return found == kKinds.end() ? ColumnKind::kText : found->second;
}

// MariaDB lets a virtual column call these; the server prints their names in lower case.
bool DependsOnClockOrChance(const std::string& expression) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"current_", "curdate(", "curtime(", "now(", "utc_",
                                              "sysdate(", "unix_timestamp()", "rand(", "uuid"},
      [&](std::string_view call) { return expression.contains(call); });
}

// `row` holds the names of the database and the table, and then kColumnFacts.
Column ColumnFrom(const std::vector<std::string>& row) {
  Column column;
  column.name = row[2];
  column.data_type = singer::Lower(row[3]);
  column.column_type = row[4];
  column.charset = row[5];
  column.expression = row[10];
  column.collation = row[11];
  column.kind = KindOf(column);
  column.fraction_digits = static_cast<int>(singer::CountIn(row[6]));
  column.nullable = row[7] == "YES";
  const std::string extra = singer::Lower(row[8]);
  const std::string fallback = singer::Lower(row[9]);
  column.auto_increment = extra.contains("auto_increment");
  column.stamped_by_server =
      extra.contains("on update") &&
      (fallback.empty() || fallback == "null" || fallback.contains("0000-") ||
       fallback.contains("current_timestamp") || fallback.contains("now("));
  column.is_virtual = extra.contains("virtual");
  column.changes_unwritten = column.is_virtual && DependsOnClockOrChance(column.expression);
  return column;
}

// MariaDB opens fewer files for = than for IN. The empty name keeps it from making an = of names
// that differ only in case or accents, which would find just one of them.
std::string IsOneOf(std::string_view column, const std::set<std::string>& names) {
  std::vector<std::string> quoted;
  quoted.reserve(names.size());
  for (const std::string& name : names) quoted.push_back(QuoteText(name));
  return names.size() == 1 ? fmt::format("{} = {}", column, quoted[0])
                           : fmt::format("{} IN ({}, '')", column, singer::Join(quoted, ", "));
}

template <typename Named>
Named& FindOrAdd(std::vector<Named>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Named::name);
  if (found != items.end()) return *found;
  items.emplace_back().name = name;
  return items.back();
}

// Runs queries of information_schema and hands each row to its table. Rows are matched and ordered
// here, since the server compares these names without regard to case or accents and sorts on disk.
class Describer {
 public:
  Describer(Connection& connection, const std::vector<Table*>& tables) : connection_(connection) {
    std::set<std::string> names;
    for (Table* table : tables) {
      tables_[{table->database, table->name}] = table;
      databases_.insert(table->database);
      names.insert(table->name);
    }
    if (names.size() <= kMostNamesInQuery) name_filter_ = " AND " + IsOneOf("TABLE_NAME", names);
  }

  // `columns` ends with the position by which a table's rows are ordered.
  void Each(std::string_view view, std::string_view schema_column, std::string_view columns,
            const auto& take) {
    TextRows rows = connection_.Query(fmt::format(
        "SELECT {}, TABLE_NAME, {} FROM information_schema.{} WHERE {}{}", schema_column, columns,
        view, IsOneOf(schema_column, databases_), name_filter_));
    std::ranges::stable_sort(rows, {}, [](const TextRow& row) { return CountIn(row.back()); });
    for (const TextRow& row : rows) {
      const auto found = tables_.find({row[0], row[1]});
      if (found != tables_.end()) take(*found->second, row);
    }
  }

 private:
  Connection& connection_;
  std::map<std::pair<std::string, std::string>, Table*> tables_;
  std::set<std::string> databases_;
  std::string name_filter_;
};

void DescribeIndexes(Describer& describer) {
  describer.Each(
      "STATISTICS", "TABLE_SCHEMA",
      "INDEX_NAME, COLUMN_NAME, INDEX_TYPE, SUB_PART, COLLATION, NON_UNIQUE, SEQ_IN_INDEX",
      [](Table& table, const TextRow& row) {
        const bool primary = row[2] == "PRIMARY";
        // MariaDB adds a hidden row_end to the keys of a system-versioned table.
        if (table.system_versioned && table.FindColumn(row[3]) == nullptr) return;
        Index& index = primary ? table.primary_key : FindOrAdd(table.indexes, row[2]);
        index.columns.push_back(row[3]);
        index.ordered = index.ordered && row[4] == "BTREE";
        index.plain = index.plain && row[5].empty() && row[6] != "D";
        index.unique = row[7] == "0";
      });
}

void DescribeForeignKeys(Describer& describer) {
  bool any = false;
  describer.Each("KEY_COLUMN_USAGE", "TABLE_SCHEMA",
                 "CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, "
                 "REFERENCED_COLUMN_NAME, ORDINAL_POSITION",
                 [&any](Table& table, const TextRow& row) {
                   if (row[5].empty()) return;
                   any = true;
                   ForeignKey& key = FindOrAdd(table.foreign_keys, row[2]);
                   key.columns.push_back(row[3]);
                   key.parent_database = row[4];
                   key.parent_table = row[5];
                   key.parent_columns.push_back(row[6]);
                 });
  if (!any) return;
  describer.Each("REFERENTIAL_CONSTRAINTS", "CONSTRAINT_SCHEMA",
                 "CONSTRAINT_NAME, UPDATE_RULE, DELETE_RULE, 0",
                 [](Table& table, const TextRow& row) {
                   for (ForeignKey& key : table.foreign_keys) {
                     if (key.name == row[2]) SetRules(key, row[3], row[4]);
                   }
                 });
}

void DescribeOnce(Connection& connection, const std::vector<Table*>& tables) {
  Describer describer(connection, tables);
  describer.Each("TABLES", "TABLE_SCHEMA",
                 "TABLE_ROWS, DATA_LENGTH, ENGINE, TABLE_TYPE, "
                 "IF(CREATE_OPTIONS LIKE '%partitioned%', NULL, CREATE_TIME), 0",
                 [](Table& table, const TextRow& row) {
                   table.estimated_rows = CountIn(row[2]);
                   table.estimated_bytes = CountIn(row[3]);
                   table.engine = row[4];
                   table.system_versioned = row[5] == "SYSTEM VERSIONED";
                   if (!table.is_view) table.created = row[6];
                 });
  describer.Each("COLUMNS", "TABLE_SCHEMA", kColumnFacts, [](Table& table, const TextRow& row) {
    table.columns.push_back(ColumnFrom(row));
  });
  DescribeIndexes(describer);
  DescribeForeignKeys(describer);
}

}  // namespace

std::vector<Table> ListTables(Connection& connection, const std::vector<std::string>& databases) {
  const std::string filter =
      databases.empty()
          ? "TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')"
          : IsOneOf("TABLE_SCHEMA", {databases.begin(), databases.end()});
  TextRows rows = connection.Query(
      "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE FROM information_schema.TABLES WHERE " + filter);
  std::ranges::sort(rows);
  std::vector<Table> tables;
  for (const TextRow& row : rows) {
    if (row[2] == "SEQUENCE" || row[2] == "TEMPORARY") continue;
    Table& table = tables.emplace_back();
    table.database = row[0];
    table.name = row[1];
    table.is_view = row[2].ends_with("VIEW");
  }
  return tables;
}

void DescribeTables(Connection& connection, const std::vector<Table*>& tables) {
  // While a table is being truncated or swapped for another, the server may leave it out.
  constexpr int kAttempts = 4;
  constexpr std::chrono::milliseconds kPause(100);
  std::vector<Table*> pending = tables;
  for (int attempt = 0; attempt < kAttempts && !pending.empty(); ++attempt) {
    singer::Sleep(attempt * kPause);
    DescribeOnce(connection, pending);
    std::erase_if(pending,
                  [](const Table* table) { return table->is_view || !table->columns.empty(); });
    for (Table* table : pending) {
      table->primary_key = {};
      table->indexes.clear();
      table->foreign_keys.clear();
    }
  }
}

}  // namespace tap
