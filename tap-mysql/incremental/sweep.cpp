#include "tap-mysql/incremental/sweep.h"

#include <fmt/core.h>

#include <algorithm>

#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

// MySQL gives up an index for a list that takes more than 8 MB to plan, at about 30,000 values.
constexpr std::uint64_t kMostValuesNamed = 25'000;
constexpr std::size_t kMostBytesNamed = 2 << 20;

}  // namespace

bool NeedsSweep(const Plan& plan, const IncrementalBookmark& saved) {
  const auto is_indexed = [&](const Column* column) { return plan.table->IsIndexed(*column); };
  return saved.floor && saved.value && !saved.IsLoading() && plan.IsPageable() &&
         !std::ranges::all_of(plan.replication_key, is_indexed);
}

Sweep SweepTable(Connection& connection, const Plan& plan, const IncrementalBookmark& saved,
                 const Condition& scope) {
  const ReplicationKeySql key(plan);
  // A bookmark that was moved back by hand may lie below its floor.
  const Condition recent =
      AllOf({scope, AnyOf({key.Is(">=", saved.floor.value()), key.Is(">=", saved.value.value()),
                           key.Unkeyed()})});
  const std::uint64_t most_rows = kMostValuesNamed / plan.key.size();
  const TableSql table(plan);
  const Projection primary = table.Key();
  Sweep sweep;
  std::string list;
  std::uint64_t rows = 0;
  const auto is_full = [&] { return rows > most_rows || list.size() > kMostBytesNamed; };
  const auto name = [&](Row row) {
    if (is_full()) return;
    list += ++rows == 1 ? "(" : ",(";
    for (std::size_t i = 0; i < primary.kinds.size(); ++i) {
      const ColumnKind kind = primary.kinds[i];
      list += KeyLiteral(kind, KeyValueOf(kind, row[i]).value()) + ",";
    }
    list.back() = ')';
  };
  if (plan.detect_deletes) {
    sweep.keys.emplace(connection, plan, recent, name);
  } else {
    const std::string sql =
        fmt::format("{} LIMIT {}", table.Select(primary.list, recent), most_rows + 1);
    for (RowReader reader(connection, sql, primary.kinds); reader.Next();) name(reader.row());
  }
  const Condition named = list.empty() ? kNoRow : fmt::format("({}) IN ({})", primary.list, list);
  // A server may miss rows in such a list, as MariaDB does where a column is not in UTF-8.
  if (!is_full() && connection.Query(table.Select("COUNT(*)", AllOf({named, recent}))) ==
                        TextRows{{std::to_string(rows)}}) {
    sweep.recent = named;
  } else if (!plan.table->HasSnapshots()) {
    sweep.keys.reset();  // The read may yet send rows that are not listed.
  }
  return sweep;
}

}  // namespace tap
