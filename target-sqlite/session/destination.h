#pragma once

#include <map>
#include <set>
#include <string>

#include "target-sqlite/ledger/bookmarks.h"
#include "target-sqlite/ledger/history.h"
#include "target-sqlite/schema/directory.h"
#include "target-sqlite/settings.h"
#include "target-sqlite/sqlite/sharing.h"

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

  // Offers the bookmarks that the tap was given, in a transaction of its own, so that they outlast
  // a refused read. REQUIRES: no transaction is open.
  void Adopt(const std::map<std::string, std::string>& bookmarks);

  // Makes sure of a write transaction with a ledger in it.
  ForeignChange Begin();

  void SetStateSavepoint();
  void SetReadSavepoint();
  void RollBackToState();
  void RollBackToRead();

  // Durable on return, and in the file that the path names.
  void Commit();

  // From now on a locked file fails at once.
  void StopWaiting();

  // Call while no message comes. Lets others into a private file, and returns whether another
  // program has changed the schema since the last commit.
  [[nodiscard]] bool Idle();

  // The table's statistics are gathered before the next commit.
  void AnalyzeLater(const std::string& table) { to_analyze_.insert(table); }

  // Under --follow each STATE starts the count for max_deletes afresh.
  void set_follows(bool follows) { follows_ = follows; }
  [[nodiscard]] bool follows() const { return follows_; }

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Database& db() { return db_; }
  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] TableDirectory& directory() { return directory_; }
  [[nodiscard]] Bookmarks& bookmarks() { return bookmarks_; }
  [[nodiscard]] History& history() { return history_; }

 private:
  void ForgetSavepoints();

  const Settings& settings_;
  singer::Duration patience_;
  FileLocks locks_;
  Database db_;
  Journal journal_;
  TableDirectory directory_;
  Bookmarks bookmarks_;
  History history_;
  std::set<std::string> to_analyze_;
  bool follows_ = false;
  std::optional<std::int64_t> data_version_;
  std::optional<std::int64_t> schema_version_;
  std::optional<std::string> stamp_;  // The history's, at the last commit.
  // Where one is not set, the start of the transaction serves, which costs no journal.
  bool state_savepoint_ = false;
  bool read_savepoint_ = false;
};

}  // namespace target
