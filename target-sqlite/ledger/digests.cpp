#include "target-sqlite/ledger/digests.h"

#include "target-sqlite/sqlite/sql_text.h"

namespace target {

std::optional<KeptDigests> FindDigests(Database& db, const std::string& table) {
  Cursor row =
      db.Cached("SELECT tag, row_count FROM _singer_digests WHERE table_name = ?").Query({table});
  if (!row.Next()) return std::nullopt;
  return KeptDigests{row.Text(0), row.Integer(1)};
}

std::optional<std::string> SoundDigests(Database& db, const std::string& table) {
  const std::optional<KeptDigests> kept = FindDigests(db, table);
  if (!kept || kept->rows != CountRows(db, table)) return std::nullopt;
  return db.Cached("SELECT value FROM _singer_digests WHERE table_name = ?").Text({table});
}

void SaveDigests(Database& db, const std::string& table, const KeptDigests& kept,
                 const std::string& text) {
  db.Cached("INSERT OR REPLACE INTO _singer_digests VALUES (?, ?, ?, ?)")
      .Run({table, kept.tag, kept.rows, text});
}

void ForgetDigests(Database& db, const std::string& table) {
  db.Cached("DELETE FROM _singer_digests WHERE table_name = ?").Run({table});
}

std::int64_t CountRows(Database& db, const std::string& table) {
  return db.Prepare("SELECT count(*) FROM " + QuoteName(table)).Integer().value();
}

}  // namespace target
