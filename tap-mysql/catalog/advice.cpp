#include "tap-mysql/catalog/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

// Below both, comparing takes about as long as the statements of a read by key.
constexpr std::uint64_t kLargeRows = 50'000;
constexpr std::uint64_t kLargeBytes = 10'000'000;

const Column* LikelyKey(const Table& table) {
  if (const Column* stamped = table.StampedColumn()) return stamped;
  const auto found = std::ranges::find_if(table.columns, [](const Column& column) {
    const std::string name = singer::Lower(column.name);
    return IsDated(column.kind) &&
           (name.contains("updat") || name.contains("modif") || name.contains("changed"));
  });
  return found == table.columns.end() ? nullptr : &*found;
}

std::string WhatKeyMisses(const Table& table, const Column& column) {
  if (column.auto_increment || table.primary_key.columns == std::vector{column.name}) {
    return "any edit, since an id shows only new rows";
  }
  std::vector<std::string> misses = {
      column.stamped_by_server
          ? fmt::format("an edit that keeps or lowers {}", column.name)
          : fmt::format("an edit that does not raise {}, which the server leaves to the writers",
                        column.name)};
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.parent_update_edits || key.parent_delete_edits) {
      misses.push_back(fmt::format("what the foreign key {} changes", key.name));
    }
  }
  for (const Column& each : table.columns) {
    if (each.changes_unwritten) misses.push_back(each.name + ", which changes by itself");
  }
  return singer::Join(misses, ", nor ");
}

std::string IndexStatement(const Table& table, const Column& column) {
  return fmt::format("CREATE INDEX {} ON {} ({});", QuoteName("by_" + column.name),
                     table.QuotedName(), QuoteName(column.name));
}

std::vector<std::string> AdviceOnComparing(const Plan& plan) {
  const Table& table = *plan.table;
  std::vector<std::string> advice;
  const std::string saving =
      fmt::format("reading all {} on each run", singer::FormatBytes(table.estimated_bytes));
  if (const Column* column = plan.key.empty() ? nullptr : LikelyKey(table)) {
    advice.push_back(fmt::format(
        "{}: --key {} would save {}, though finding deletes still lists the primary keys. It "
        "cannot see {}.{}",
        plan.id, column->name, saving, WhatKeyMisses(table, *column),
        table.IsIndexed(*column) ? "" : " It needs an index: " + IndexStatement(table, *column)));
  }
  if (plan.key.empty()) {
    advice.push_back(fmt::format(
        "{}: without a primary key, any change sends the whole table. If some columns identify a "
        "row, set them as its key_properties.",
        plan.id));
  } else if (plan.where.empty() && table.HasBinlog()) {
    advice.push_back(fmt::format(
        "{}: replication_method LOG_BASED would save {} and miss nothing. It needs the binlog and "
        "two more privileges.",
        plan.id, saving));
  }
  return advice;
}

}  // namespace

std::vector<std::string> AdviceFor(const Plan& plan) {
  const Table& table = *plan.table;
  const bool large = table.estimated_rows >= kLargeRows || table.estimated_bytes >= kLargeBytes;
  if (plan.method == Method::kFullTable && large) return AdviceOnComparing(plan);
  std::vector<std::string> advice;
  for (const Column* column : plan.replication_key) {
    if (table.is_view || table.IsIndexed(*column)) continue;
    advice.push_back(fmt::format("{}.{} has no index, so each run scans the table: {}", table.name,
                                 column->name, IndexStatement(table, *column)));
  }
  if (!plan.replication_key.empty()) {
    advice.push_back(fmt::format("{}: reading by key cannot see {}.", plan.id,
                                 WhatKeyMisses(table, *plan.replication_key[0])));
  }
  return advice;
}

}  // namespace tap
