#include "target-sqlite/schema/indexes.h"

#include <fmt/core.h>

#include <map>

#include "common/text.h"
#include "target-sqlite/schema/table_info.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

constexpr std::int64_t kFewRows = 100;
constexpr std::int64_t kStaleAtOneIn = 4;
// Moving a row's entry in an index costs about as much as sorting a dozen into a new one.
constexpr std::int64_t kRebuildAtOneIn = 12;
constexpr std::int64_t kFewestWorthRebuilding = 10'000;
// Each ANALYZE reloads the statistics of every table, so many tables share one.
constexpr std::size_t kMostAnalyzedSingly = 20;

using IndexColumns = std::map<std::string, std::vector<std::string>>;

std::optional<std::int64_t> EstimatedRows(Database& db, const std::string& table) {
  if (!db.HasTable("sqlite_stat1")) return std::nullopt;
  return db.Cached("SELECT max(CAST(stat AS INTEGER)) FROM sqlite_stat1 WHERE tbl = ?")
      .Integer({table});
}

// An index is cut at the first column that was not selected.
IndexColumns WantedIndexes(const Layout& layout, const std::vector<protocol::Index>& hints) {
  IndexColumns indexes;
  for (const protocol::Index& hint : hints) {
    std::vector<std::string> columns;
    for (const std::string& field : hint.columns) {
      if (layout.FindField(field) == nullptr) break;
      columns.push_back(layout.FindField(field)->name);
    }
    if (!columns.empty() && columns != layout.key) {
      indexes[layout.table + "." + hint.name] = columns;
    }
  }
  // A key whose own index compares bytes serves no look-up in its caseless columns.
  if (layout.KeyKeepsCase()) indexes[layout.table + ".PRIMARY"] = layout.key;
  return indexes;
}

}  // namespace

bool SyncIndexes(Database& db, const Layout& layout, const std::vector<protocol::Index>& wanted) {
  IndexColumns missing = WantedIndexes(layout, wanted);
  for (const auto& [name, unique, columns] : InspectIndexes(db, layout.table)) {
    if (!name.starts_with(layout.table + ".")) continue;
    if (missing.contains(name) && missing[name] == columns) {
      missing.erase(name);
    } else {
      db.Execute("DROP INDEX " + QuoteName(name));
    }
  }
  if (missing.empty()) return false;
  // SQLite sorts in pieces as large as its cache, and small pieces sort faster.
  const std::int64_t cache_size = db.Prepare("PRAGMA cache_size").Integer().value();
  db.Execute("PRAGMA cache_size = -4096");
  for (const auto& [name, columns] : missing) {
    db.Execute(fmt::format("CREATE INDEX IF NOT EXISTS {} ON {} ({})", QuoteName(name),
                           QuoteName(layout.table), QuoteNames(columns)));
  }
  db.Execute(fmt::format("PRAGMA cache_size = {}", cache_size));
  return true;
}

bool StatisticsAreStale(Database& db, const std::string& table, std::int64_t rows_changed) {
  return rows_changed >= kFewRows &&
         rows_changed * kStaleAtOneIn >= EstimatedRows(db, table).value_or(0);
}

bool RebuildingIsCheaper(Database& db, const std::string& table, std::int64_t rows_updated) {
  return rows_updated >= kFewestWorthRebuilding &&
         rows_updated * kRebuildAtOneIn >= EstimatedRows(db, table).value_or(INT64_MAX);
}

void Analyze(Database& db, const std::set<std::string>& tables) {
  if (tables.size() > kMostAnalyzedSingly) return db.Execute("ANALYZE main");
  for (const std::string& table : tables) {
    // It may have been made in a read that failed.
    if (db.HasTable(table)) db.Execute("ANALYZE main." + QuoteName(table));
  }
}

}  // namespace target
