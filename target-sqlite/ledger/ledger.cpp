#include "target-sqlite/ledger/ledger.h"

#include <fmt/core.h>

namespace target {
namespace {

constexpr std::int64_t kLedgerVersion = 2;

constexpr const char* kLedgerTables = R"(
CREATE TABLE _singer_ledger (version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS _singer_states (
  state_id TEXT PRIMARY KEY, value TEXT NOT NULL, earlier_bookmarks TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS _singer_tables (
  name TEXT COLLATE NOCASE PRIMARY KEY, stream TEXT NOT NULL, origin TEXT NOT NULL,
  named INTEGER NOT NULL, source TEXT NOT NULL, state_id TEXT NOT NULL, columns TEXT NOT NULL,
  version INTEGER, version_unclosed INTEGER NOT NULL, synced_at TEXT, highest_key TEXT,
  UNIQUE (stream, name));
CREATE TABLE IF NOT EXISTS _singer_checkpoints (
  state_id TEXT, read_id TEXT, table_name TEXT COLLATE NOCASE, checkpoint INTEGER, load INTEGER,
  settled INTEGER, lacks_keys INTEGER NOT NULL, plan TEXT NOT NULL,
  PRIMARY KEY (state_id, read_id, table_name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS _singer_runs (
  run INTEGER PRIMARY KEY, state_id TEXT NOT NULL, started_at TEXT NOT NULL, seconds REAL,
  outcome TEXT NOT NULL, message TEXT);
CREATE TABLE IF NOT EXISTS _singer_table_runs (
  run INTEGER NOT NULL, stream TEXT NOT NULL, table_name TEXT, started_at TEXT NOT NULL,
  seconds REAL NOT NULL, outcome TEXT NOT NULL, received INTEGER NOT NULL,
  inserted INTEGER NOT NULL, updated INTEGER NOT NULL, unchanged INTEGER NOT NULL,
  deleted INTEGER NOT NULL, highest_key TEXT, message TEXT, PRIMARY KEY (run, stream));
)";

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

void MarkLedgerCurrent(Database& db) {
  db.Cached("UPDATE _singer_ledger SET version = ?").Run({kLedgerVersion});
}

void CreateLedger(Database& db) {
  db.Execute(kLedgerTables);
  db.Cached("INSERT INTO _singer_ledger VALUES (?)").Run({kLedgerVersion});
}

}  // namespace target
