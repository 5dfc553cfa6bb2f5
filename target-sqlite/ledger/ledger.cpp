#include "target-sqlite/ledger/ledger.h"

#include <fmt/core.h>

#include "target-sqlite/decode/json_text.h"
#include "target-sqlite/ledger/bookmarks.h"

namespace target {
namespace {

constexpr std::int64_t kLedgerVersion = 2;

constexpr const char* kLedgerTables = R"(
CREATE TABLE _singer_ledger (version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS _singer_states (state_id TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS _singer_tables (
  name TEXT COLLATE NOCASE PRIMARY KEY, stream TEXT NOT NULL, origin TEXT NOT NULL,
  named INTEGER NOT NULL, source TEXT NOT NULL, state_id TEXT NOT NULL, columns TEXT NOT NULL,
  version INTEGER, version_unclosed INTEGER NOT NULL, synced_at TEXT, highest_key TEXT,
  UNIQUE (stream, name));
CREATE TABLE IF NOT EXISTS _singer_runs (
  run INTEGER PRIMARY KEY, state_id TEXT NOT NULL, started_at TEXT NOT NULL, seconds REAL,
  outcome TEXT NOT NULL, message TEXT);
CREATE TABLE IF NOT EXISTS _singer_table_runs (
  run INTEGER NOT NULL, stream TEXT NOT NULL, table_name TEXT, started_at TEXT NOT NULL,
  seconds REAL NOT NULL, outcome TEXT NOT NULL, received INTEGER NOT NULL,
  inserted INTEGER NOT NULL, updated INTEGER NOT NULL, unchanged INTEGER NOT NULL,
  deleted INTEGER NOT NULL, highest_key TEXT, message TEXT, PRIMARY KEY (run, stream));
)";

constexpr const char* kProgressTables = R"(
CREATE TABLE IF NOT EXISTS {0}._singer_bookmarks (
  state_id TEXT, id TEXT, table_name TEXT COLLATE NOCASE, value TEXT, plan TEXT, checkpoint INTEGER,
  load INTEGER, settled INTEGER, base INTEGER, departed TEXT, disturbed INTEGER,
  PRIMARY KEY (state_id, id, table_name)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS {0}._singer_bookmarks_by_table ON _singer_bookmarks (table_name);
CREATE TABLE IF NOT EXISTS {0}._singer_digests (
  table_name TEXT COLLATE NOCASE PRIMARY KEY, tag TEXT NOT NULL, row_count INTEGER NOT NULL,
  value TEXT NOT NULL);
)";

// Format 1 has the texts in each state id's last state, and in an object of earlier ones.
void ConvertFormat1Bookmarks(Database& db, std::string_view schema) {
  db.Execute(fmt::format(kProgressTables, schema) + R"(
    INSERT INTO _singer_bookmarks
    SELECT state_id, read_id, table_name, NULL, plan, checkpoint, load, settled, NULL, NULL, checkpoint
    FROM _singer_checkpoints)");
  const Statement lacking =
      db.Prepare("SELECT state_id, read_id FROM _singer_checkpoints WHERE lacks_keys");
  for (Cursor rows = lacking.Query(); rows.Next();) {
    Bookmarks(db, rows.Text(0)).Forget(rows.Text(1));
  }
  for (Cursor rows = db.Prepare("SELECT * FROM _singer_states").Query(); rows.Next();) {
    if (!HasHints(rows.Text(1))) continue;
    Bookmarks bookmarks(db, rows.Text(0));
    for (const std::string& object : {MemberText(rows.Text(1), "bookmarks"), rows.Text(2)}) {
      for (const auto& [id, text] : SplitObject(object)) bookmarks.Offer(id, text);
    }
  }
}

std::optional<std::int64_t> VersionOf(Database& db) {
  return db.Cached("SELECT max(version) FROM _singer_ledger").Integer();
}

}  // namespace

bool HasLedger(Database& db) {
  if (!db.HasTable("_singer_ledger")) return false;
  const auto version = VersionOf(db);
  if (version > kLedgerVersion) {
    throw StorageError(fmt::format(
        "The file's ledger is of version {}, and this program knows {}. Upgrade target-sqlite.",
        *version, kLedgerVersion));
  }
  return true;
}

bool IsFormat1(Database& db) { return VersionOf(db) == 1; }

void MigrateLedger(Database& db) {
  ConvertFormat1Bookmarks(db, "main");
  db.Execute(
      "CREATE TEMP TABLE kept AS SELECT state_id, value FROM _singer_states;"
      "DROP TABLE _singer_checkpoints; DROP TABLE _singer_states; DROP TABLE _singer_ledger");
  CreateLedger(db);
  db.Execute("INSERT INTO _singer_states SELECT * FROM temp.kept; DROP TABLE temp.kept");
}

void BorrowFormat1Bookmarks(Database& db) {
  db.Execute("PRAGMA query_only = OFF; PRAGMA temp_store = MEMORY");
  ConvertFormat1Bookmarks(db, "temp");
}

void CreateLedger(Database& db) {
  db.Execute(kLedgerTables + fmt::format(kProgressTables, "main"));
  db.Cached("INSERT INTO _singer_ledger VALUES (?)").Run({kLedgerVersion});
}

std::optional<std::string> FindState(Database& db, const std::string& state_id) {
  return db.Cached("SELECT value FROM _singer_states WHERE state_id = ?").Text({state_id});
}

void SaveState(Database& db, const std::string& state_id, const std::string& value) {
  db.Cached("INSERT OR REPLACE INTO _singer_states VALUES (?, ?)").Run({state_id, value});
}

}  // namespace target
