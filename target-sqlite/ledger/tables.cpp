#include "target-sqlite/ledger/tables.h"

#include <algorithm>
#include <array>

#include "common/json.h"
#include "target-sqlite/ledger/bookmarks.h"

namespace target {
namespace {

constexpr std::array<const char*, 3> kOriginNames = {"target", "meltano", "user"};

const std::string kSelectEntries =
    "SELECT name, stream, origin, named, source, state_id, columns, version, version_unclosed "
    "FROM _singer_tables ";

// Unordered JSON, because a table may have many columns.
TableEntry ReadEntry(const Cursor& row) {
  const nlohmann::json columns = nlohmann::json::parse(row.Text(6));
  TableEntry entry;
  entry.name = row.Text(0);
  entry.stream = row.Text(1);
  entry.origin =
      static_cast<Origin>(std::ranges::find(kOriginNames, row.Text(2)) - kOriginNames.begin());
  entry.named = row.Integer(3) != 0;
  entry.source = row.Text(4);
  entry.state_id = row.Text(5);
  columns.at("renamed").get_to(entry.renamed);
  columns.at("source_types").get_to(entry.source_types);
  entry.own = columns.value("own", entry.own);
  // Format 1 has a number for every column, which is 2 for the user's.
  for (const auto& [name, use] : columns.value("uses", std::map<std::string, int>())) {
    if (use != 2) entry.own.insert(name);
  }
  entry.times = columns.value("times", entry.times);
  entry.exact = columns.value("exact", entry.exact);
  entry.untyped = columns.value("untyped", entry.untyped);
  entry.identifiers = columns.value("identifiers", entry.identifiers);
  columns.at("undeclared").get_to(entry.undeclared);
  if (columns.contains("match")) columns["match"].get_to(entry.match_columns.emplace());
  entry.versions = {row.MaybeInteger(7), row.Integer(8) != 0};
  return entry;
}

std::optional<TableEntry> FirstEntry(Cursor rows) {
  if (!rows.Next()) return std::nullopt;
  return ReadEntry(rows);
}

std::string ColumnsText(const TableEntry& entry) {
  nlohmann::json columns = {{"renamed", entry.renamed}, {"source_types", entry.source_types},
                            {"own", entry.own},         {"identifiers", entry.identifiers},
                            {"times", entry.times},     {"exact", entry.exact},
                            {"untyped", entry.untyped}, {"undeclared", entry.undeclared}};
  if (entry.match_columns) columns["match"] = *entry.match_columns;
  return columns.dump();
}

}  // namespace

std::optional<TableEntry> FindTableNamed(Database& db, const std::string& name) {
  return FirstEntry(db.Cached(kSelectEntries + "WHERE name = ?").Query({name}));
}

std::optional<TableEntry> FindTableOf(Database& db, const std::string& stream) {
  return FirstEntry(db.Cached(kSelectEntries + "WHERE stream = ? AND NOT named").Query({stream}));
}

std::vector<TableEntry> AllTables(Database& db) {
  std::vector<TableEntry> entries;
  for (Cursor rows = db.Cached(kSelectEntries).Query(); rows.Next();) {
    entries.push_back(ReadEntry(rows));
  }
  return entries;
}

std::vector<std::string> AllStreams(Database& db) {
  return db.Cached("SELECT stream FROM _singer_tables").Texts();
}

void AddTable(Database& db, const TableEntry& entry) {
  db.Cached("INSERT INTO _singer_tables VALUES (?, ?, ?, ?, ?, ?, ?, NULL, 0, NULL, NULL)")
      .Run({entry.name, entry.stream, kOriginNames.at(static_cast<std::size_t>(entry.origin)),
            std::int64_t{entry.named}, entry.source, entry.state_id, ColumnsText(entry)});
}

void UpdateTable(Database& db, const TableEntry& entry) {
  db.Cached(
        "UPDATE _singer_tables SET (source, state_id, columns, version, version_unclosed) = "
        "(?, ?, ?, ?, ?) WHERE name = ?")
      .Run({entry.source, entry.state_id, ColumnsText(entry), entry.versions.last,
            std::int64_t{entry.versions.unclosed}, entry.name});
}

void ForgetTable(Database& db, const std::string& name) {
  db.Cached("DELETE FROM _singer_tables WHERE name = ?").Run({name});
  Bookmarks(db, "").ForgetAllOf(name);
}

void NoteSynced(Database& db, const std::string& name,
                const std::optional<std::string>& highest_key) {
  db.Cached(
        "UPDATE _singer_tables SET synced_at = ?, highest_key = coalesce(?, highest_key) "
        "WHERE name = ?")
      .Run({singer::FormatTime(singer::Now()), highest_key, name});
}

std::optional<std::string> HighestKey(Database& db, const std::string& name) {
  return db.Cached("SELECT highest_key FROM _singer_tables WHERE name = ?").Text({name});
}

}  // namespace target
