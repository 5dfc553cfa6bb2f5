#pragma once

#include <map>
#include <set>
#include <string>

#include "target-sqlite/ledger/checkpoints.h"
#include "target-sqlite/ledger/history.h"
#include "target-sqlite/schema/directory.h"
#include "target-sqlite/settings.h"
#include "target-sqlite/sqlite/journal.h"

namespace target {

// What other connections have done since a run's last transaction. VACUUM counts as kSchema.
enum class ForeignChange { kNone, kRows, kSchema };

// The file that a run writes, and its transaction. There are two places to roll back to: the last
// STATE that may be committed, and within what follows it, the start of the current read.
class Destination {
 public:
  // Creates the file if there is none, and takes the state id's lock.
  explicit Destination(const Settings& settings);

  // Migrates a file of an earlier format, in a transaction of its own.
  // REQUIRES: no transaction is open.
  void Migrate();

  // Makes sure of a write transaction with a ledger in it.
  ForeignChange Begin();

  void MarkState();
  void MarkRead();
  void RollBackToState();
  void RollBackToRead();

  // Durable on return.
  void Commit();

  // From now on a locked file fails at once.
  void StopWaiting();

  // Lets others into a private file, if they want it and no transaction is open.
  void SettleJournal();

  // The table's statistics are gathered before the next commit.
  void AnalyzeLater(const std::string& table) { to_analyze_.insert(table); }

  // How many rows this run has removed from a table.
  [[nodiscard]] std::int64_t& removed(const std::string& table) { return removed_[table]; }

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Database& db() { return db_; }
  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] TableDirectory& directory() { return directory_; }
  [[nodiscard]] Checkpoints& checkpoints() { return checkpoints_; }
  [[nodiscard]] History& history() { return history_; }

 private:
  void ForgetMarks();

  const Settings& settings_;
  singer::Duration patience_;
  FileLocks locks_;
  Database db_;
  Journal journal_;
  TableDirectory directory_;
  Checkpoints checkpoints_;
  History history_;
  std::set<std::string> to_analyze_;
  std::map<std::string, std::int64_t> removed_;
  std::optional<std::int64_t> data_version_;
  std::optional<std::int64_t> schema_version_;
  // A mark without a savepoint is the start of the transaction, which costs no journal.
  bool state_savepoint_ = false;
  bool read_savepoint_ = false;
};

}  // namespace target
