#include "target-sqlite/sqlite/journal.h"

#include <fcntl.h>
#include <poll.h>
#include <sqlite3.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <utility>

#include "common/log.h"
#include "common/signals.h"

namespace target {
namespace {

constexpr auto kWaitForReaders = std::chrono::seconds(2);

}  // namespace

// The lock is held between transactions too, or a reader could get in and keep the run waiting.
void Journal::KeepPrivate() {
  if (!locks_.created()) return;
  openings_.emplace(inotify_init1(IN_CLOEXEC));
  if (inotify_add_watch(openings_->get(), path_.c_str(), IN_OPEN) < 0) return openings_.reset();
  db_.Execute("PRAGMA locking_mode = EXCLUSIVE");
}

void Journal::Settle(singer::Duration patience) {
  if (logging_ || (openings_ && !HasVisitor())) return;
  openings_.reset();
  db_.Execute("PRAGMA locking_mode = NORMAL");
  UseWriteAheadLog(patience);
  logging_ = true;
}

// Another run may have opened the file before it was watched.
bool Journal::HasVisitor() const {
  pollfd opened = {openings_->get(), POLLIN, 0};
  return poll(&opened, 1, 0) > 0 || locks_.AnotherRunIsOpen();
}

// SQLite does not wait for the lock that a change of journal needs.
void Journal::UseWriteAheadLog(singer::Duration patience) {
  const singer::Time deadline = singer::Now() + patience;
  while (true) {
    try {
      return db_.Execute("PRAGMA journal_mode = WAL");
    } catch (const StorageError& error) {
      if (error.code() != singer::ExitCode::kRetry || singer::Now() >= deadline) throw;
      singer::Sleep(kLockRetryInterval);
    }
  }
}

void Journal::FlushEarly(std::size_t bytes) {
  if (!openings_ || (unflushed_ += bytes) < flush_at_) return;
  if (db_.FlushCache() > std::exchange(unflushed_, 0)) {
    flush_at_ *= 2;  // Keys that come out of order change the same pages again and again.
  } else {
    sqlite3_db_release_memory(db_.handle());  // Memory that is reused soon is still in the caches.
  }
  // Only advice to the kernel. The commit's own sync reports any failure.
  sync_file_range(locks_.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void Journal::Consolidate() {
  openings_.reset();
  if (!logging_) return Settle(kWaitForReaders);
  db_.set_busy_timeout(kWaitForReaders);
  // FULL waits for other writers too, so it is only for what PASSIVE has left.
  for (const char* mode : {"PASSIVE", "FULL"}) {
    Cursor result = db_.Prepare(fmt::format("PRAGMA wal_checkpoint({})", mode)).Query();
    if (result.Next() && result.Integer(1) >= 0 && result.Integer(1) == result.Integer(2)) return;
  }
  singer::LogWarning(
      "Another program is using {0}, so the newest rows are still in {0}-wal. Do not copy the one "
      "file without the other.",
      path_);
}

void Journal::RequireSameFile() {
  const auto inode = [](const std::string& path) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
  };
  std::map<std::string, ino_t> seen;
  for (const char* suffix : {"-wal", "-shm"}) {
    const std::string path = sqlite3_db_filename(db_.handle(), "main") + std::string(suffix);
    seen[path] = inode(path);
  }
  if (locks_.IsAtPath()) return side_files_.swap(seen);
  // Neither may fail the other: a file that was only moved away should keep what was committed.
  db_.set_busy_timeout({});
  for (const char* sql : {"ROLLBACK", "PRAGMA wal_checkpoint(TRUNCATE)"}) {
    sqlite3_exec(db_.handle(), sql, nullptr, nullptr, nullptr);
  }
  for (const auto& [path, ours] : std::exchange(side_files_, {})) {
    if (seen[path] == ours) unlink(path.c_str());
  }
  throw StorageError(fmt::format("The file {} was deleted or replaced during this run, so the "
                                 "run's rows are not in it. Run again.",
                                 path_),
                     singer::ExitCode::kRetry);
}

}  // namespace target
