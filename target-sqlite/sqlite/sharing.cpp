#include "target-sqlite/sqlite/sharing.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sqlite3.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "common/log.h"
#include "common/signals.h"

namespace target {
namespace {

constexpr std::int64_t kTurnByte = std::int64_t{1} << 62;

std::int64_t ByteOf(const std::string& state_id) {
  return kTurnByte + 1 +
         static_cast<std::int64_t>(XXH3_64bits(state_id.data(), state_id.size()) >> 4);
}

constexpr auto kWaitForReaders = std::chrono::seconds(2);

}  // namespace

FileLocks::FileLocks(const std::string& path, const std::string& state_id)
    : path_(path),
      created_(access(path.c_str(), F_OK) != 0),
      file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644)) {
  if (file_.get() < 0) {
    throw StorageError(
        fmt::format("Cannot open {}: {}. Check the setting database.", path, std::strerror(errno)));
  }
  if (!SetLock(ByteOf(state_id), F_WRLCK)) {
    throw StorageError(
        fmt::format("Another run is writing to {} with the state id \"{}\". Wait for it to end, or "
                    "give a different pipeline its own --state-id.",
                    path, state_id),
        singer::ExitCode::kRetry);
  }
}

void FileLocks::InTurn(singer::Duration timeout, const std::function<void()>& begin) {
  for (; !SetLock(kTurnByte, F_WRLCK); timeout -= kLockRetryInterval) {
    if (timeout <= singer::Duration::zero()) ThrowLocked(path_);
    singer::Sleep(kLockRetryInterval);
  }
  begin();  // If it throws, the run ends and the lock goes with it.
  [[maybe_unused]] const bool released = SetLock(kTurnByte, F_UNLCK);
}

bool FileLocks::IsAtPath() const {
  struct stat opened = {};
  struct stat named = {};
  return fstat(file_.get(), &opened) == 0 && stat(path_.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

bool FileLocks::AnotherRunIsOpen() const {
  struct flock lock = {};
  lock.l_type = F_WRLCK;
  lock.l_start = kTurnByte;
  return fcntl(file_.get(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

bool FileLocks::SetLock(std::int64_t byte, short type) const {
  struct flock lock = {};
  lock.l_type = type;
  lock.l_start = byte;
  lock.l_len = 1;
  if (fcntl(file_.get(), F_OFD_SETLK, &lock) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw StorageError(fmt::format("Cannot lock {}: {}. Keep the file on a local disk.", path_,
                                 std::strerror(errno)));
}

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

void Journal::Rest(singer::Duration patience) {
  if (openings_) Settle(patience);
  if (logging_) db_.Execute("PRAGMA wal_checkpoint(PASSIVE)");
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
  if (!openings_) return;
  unflushed_ += bytes;
  if (unflushed_ < flush_at_) return;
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
