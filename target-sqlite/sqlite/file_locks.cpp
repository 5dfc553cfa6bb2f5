#include "target-sqlite/sqlite/file_locks.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>

#include "common/signals.h"
#include "target-sqlite/sqlite/database.h"

namespace target {
namespace {

constexpr std::int64_t kTurnByte = std::int64_t{1} << 62;

std::int64_t ByteOf(const std::string& state_id) {
  return kTurnByte + 1 +
         static_cast<std::int64_t>(XXH3_64bits(state_id.data(), state_id.size()) >> 4);
}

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

}  // namespace target
