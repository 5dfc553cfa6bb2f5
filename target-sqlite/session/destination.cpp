#include "target-sqlite/session/destination.h"

#include "common/log.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/schema/conversion.h"
#include "target-sqlite/schema/indexes.h"
#include "target-sqlite/schema/migration.h"

namespace target {
namespace {

// Large pages suit first loads and bulk updates. docs/performance.md has what smaller ones do.
constexpr const char* kWriterPragmas = R"(
PRAGMA page_size = 16384;
PRAGMA synchronous = FULL;
PRAGMA cache_size = -49152;
PRAGMA journal_size_limit = 33554432;
PRAGMA secure_delete = OFF;
PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
PRAGMA analysis_limit = 1000;
PRAGMA threads = 2;
)";

}  // namespace

Destination::Destination(const Settings& settings)
    : settings_(settings),
      patience_(settings.busy_timeout),
      locks_(settings.database, settings.state_id),
      db_(settings.database, Access::kWrite, settings.busy_timeout),
      journal_(db_, locks_, settings.database),
      directory_(db_, settings),
      bookmarks_(db_, settings.state_id),
      history_(db_, settings.state_id, settings.started) {
  db_.Execute(kWriterPragmas);
  DefineConversions(db_);
}

void Destination::Migrate() {
  if (!HasLedger(db_) || !IsFormat1(db_)) return;
  Begin();
  if (!IsFormat1(db_)) return RollBackToState();  // Another run came first.
  singer::LogInfo("Migrating {} from format 1 to format 2.", settings_.database);
  const std::vector<std::string> changed = MigrateFromFormat1(db_, directory_);
  to_analyze_.insert_range(changed);
  Commit();
  LogMigration(db_, settings_.database, changed);
}

void Destination::Adopt(const std::map<std::string, std::string>& bookmarks) {
  if (bookmarks.empty()) return;
  Begin();
  bool changed = false;
  for (const auto& [id, text] : bookmarks) changed |= bookmarks_.Offer(id, text);
  changed ? Commit() : RollBackToState();
}

ForeignChange Destination::Begin() {
  if (db_.InTransaction()) return ForeignChange::kNone;
  journal_.RequireSameFile();
  journal_.Settle(patience_);
  locks_.InTurn(patience_, [this] { db_.Cached("BEGIN IMMEDIATE").Run(); });
  db_.Cached("SELECT 1 FROM sqlite_master LIMIT 1").Run();  // Notices others' new tables.
  if (!HasLedger(db_)) CreateLedger(db_);
  if (stamp_ && stamp_ != history_.Stamp()) {
    stamp_.reset();
    throw StorageError(
        fmt::format("The file {} was restored from a backup during this run. Run again, with the "
                    "state of target-sqlite --print-state.",
                    settings_.database),
        singer::ExitCode::kRetry);
  }
  history_.Enter();
  journal_.RequireSameFile();  // The log is open by now.
  const auto earlier = std::exchange(data_version_, db_.Cached("PRAGMA data_version").Integer());
  if (earlier == data_version_) return ForeignChange::kNone;
  if (schema_version_ == db_.Cached("PRAGMA schema_version").Integer()) return ForeignChange::kRows;
  directory_.Forget();
  return ForeignChange::kSchema;
}

void Destination::SetStateSavepoint() {
  if (state_savepoint_ || read_savepoint_) {
    db_.Cached(state_savepoint_ ? "RELEASE state" : "RELEASE read").Run();
  }
  db_.Cached("SAVEPOINT state").Run();
  state_savepoint_ = true;
  read_savepoint_ = false;
}

void Destination::SetReadSavepoint() {
  if (read_savepoint_) db_.Cached("RELEASE read").Run();
  db_.Cached("SAVEPOINT read").Run();
  read_savepoint_ = true;
}

void Destination::RollBackToState() {
  read_savepoint_ = false;
  if (db_.InTransaction()) db_.Execute(state_savepoint_ ? "ROLLBACK TO state" : "ROLLBACK");
  if (!db_.InTransaction()) ForgetSavepoints();
}

void Destination::RollBackToRead() {
  if (!read_savepoint_) return RollBackToState();
  db_.Execute("ROLLBACK TO read");
}

void Destination::Commit() {
  Analyze(db_, std::exchange(to_analyze_, {}));
  schema_version_ = db_.Cached("PRAGMA schema_version").Integer();
  journal_.RequireSameFile();
  std::optional<std::string> stamp = history_.Stamp();
  db_.Cached("COMMIT").Run();
  stamp_ = std::move(stamp);
  ForgetSavepoints();
  journal_.RequireSameFile();
}

void Destination::StopWaiting() {
  patience_ = {};
  db_.set_busy_timeout(patience_);
}

bool Destination::Idle() {
  journal_.RequireSameFile();
  if (db_.InTransaction()) return false;
  journal_.Rest(patience_);
  return schema_version_ && schema_version_ != db_.Cached("PRAGMA schema_version").Integer();
}

void Destination::ForgetSavepoints() {
  state_savepoint_ = false;
  read_savepoint_ = false;
}

}  // namespace target
