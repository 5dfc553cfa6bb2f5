#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "common/io.h"
#include "common/time.h"
#include "target-sqlite/sqlite/database.h"

// Sharing the file with other runs and other programs.
namespace target {

// Locks between runs of the target. They are bytes of the database file far past any that SQLite
// locks, so they leave no file behind and end with the process.
// REQUIRES: it outlives the Database, since closing any descriptor drops SQLite's own locks.
class FileLocks {
 public:
  // Creates the file if there is none. Throws a StorageError worth retrying if a run with this
  // state id is under way.
  FileLocks(const std::string& path, const std::string& state_id);

  // Calls `begin` ahead of any run that asks later. SQLite alone lets a writer that commits and
  // begins again at once keep all others waiting.
  void InTurn(singer::Duration timeout, const std::function<void()>& begin);

  // Whether the path still names the file that was opened.
  [[nodiscard]] bool IsAtPath() const;

  // Whether there was no file before.
  [[nodiscard]] bool created() const { return created_; }
  [[nodiscard]] bool AnotherRunIsOpen() const;
  [[nodiscard]] int descriptor() const { return file_.get(); }

 private:
  [[nodiscard]] bool SetLock(std::int64_t byte, short type) const;

  std::string path_;
  bool created_;
  singer::Descriptor file_;
};

// How a run's pages reach the file. As a rule they go through the write-ahead log, which lets
// readers in and writes each page twice. A file that the run has created can be kept private
// instead: locked, and with a rollback journal, which new pages do not enter. Commits are as
// durable either way.
class Journal {
 public:
  // The arguments must outlive it.
  Journal(Database& db, const FileLocks& locks, std::string path)
      : db_(db), locks_(locks), path_(std::move(path)) {}

  // Has no effect unless this run created the file. REQUIRES: no transaction has begun yet.
  void KeepPrivate();

  // Turns the write-ahead log on, unless the file is private and no program has opened it.
  // REQUIRES: no transaction is open.
  void Settle(singer::Duration patience);

  // Call while no message comes. Settles a private file. Of any other it copies the log into the
  // file, so that a reader finds nothing to apply to a file that has just taken the name.
  // REQUIRES: no transaction is open.
  void Rest(singer::Duration patience);

  // Call after writing about so many bytes. Starts a private file's pages on their way to the disk,
  // so that the commit has little to wait for.
  void FlushEarly(std::size_t bytes);

  // Ends privacy, and moves what was committed from the write-ahead log into the file itself.
  void Consolidate();

  // Throws StorageError if the file was deleted or replaced. The log goes by the file's name, and
  // SQLite would apply it to whatever now has that name, so it is first emptied and removed.
  void RequireSameFile();

 private:
  [[nodiscard]] bool HasVisitor() const;
  void UseWriteAheadLog(singer::Duration patience);

  Database& db_;
  const FileLocks& locks_;
  std::string path_;
  // Set while private. Readable once the file is opened.
  std::optional<singer::Descriptor> openings_;
  bool logging_ = false;
  std::map<std::string, ino_t> side_files_;  // The log and its index, as last seen to be ours.
  std::size_t unflushed_ = 0;
  std::size_t flush_at_ = 2 << 20;
};

}  // namespace target
