#include "tap-mysql/catalog/table.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {

std::string Table::QuotedName() const { return QuoteName(database) + "." + QuoteName(name); }

bool Table::HasSnapshots() const { return is_view || engine == "InnoDB" || engine == "ROCKSDB"; }

bool Table::HasBinlog() const {
  constexpr auto kUnlogged = std::to_array<std::string_view>(
      {"MRG_MYISAM", "FEDERATED", "CONNECT", "SPIDER", "BLACKHOLE", "MEMORY"});
  return !is_view && !std::ranges::contains(kUnlogged, singer::Upper(engine));
}

const Column* Table::StampedColumn() const {
  const Column* best = nullptr;
  for (const Column& column : columns) {
    if (!column.stamped_by_server) continue;
    if (best == nullptr || (IsIndexed(column) && !IsIndexed(*best))) best = &column;
  }
  return best;
}

std::vector<std::string> Table::ColumnNames() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

std::string Table::Layout() const {
  std::string text;
  for (const Column& column : columns) {
    text += fmt::format("{} {} {}\n", column.name, column.column_type, column.charset);
  }
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

const Column* Table::FindColumn(std::string_view column) const {
  auto found = std::ranges::find(columns, column, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find(columns, singer::Lower(column),
                              [](const Column& each) { return singer::Lower(each.name); });
  }
  return found == columns.end() ? nullptr : &*found;
}

bool Table::IsIdentifier(const Column& column) const {
  const auto has = [&](const auto& key) { return std::ranges::contains(key.columns, column.name); };
  return has(primary_key) || std::ranges::any_of(foreign_keys, has) ||
         std::ranges::any_of(indexes, [&](const Index& index) {
           return index.unique && index.columns.size() == 1 && has(index);
         });
}

bool Table::IsIndexed(const Column& column) const {
  const auto leads = [&](const Index& index) {
    return index.ordered && !index.columns.empty() && index.columns[0] == column.name;
  };
  return leads(primary_key) || std::ranges::any_of(indexes, leads);
}

}  // namespace tap
