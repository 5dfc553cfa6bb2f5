#include "target-sqlite/load/state_output.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "common/errors.h"
#include "common/io.h"
#include "target-sqlite/descriptor.h"

namespace target {

StateOutput::StateOutput(const std::string& path, const std::string& database) {
  namespace fs = std::filesystem;
  if (path.empty()) return;
  path_ = fs::weakly_canonical(fs::absolute(path));
  if ((fs::exists(path_) && !fs::is_regular_file(path_)) ||
      !fs::is_directory(path_.parent_path()) ||
      path_ == fs::weakly_canonical(fs::absolute(database))) {
    throw singer::SettingsError(
        "--state-out needs an ordinary file of its own, in a folder that exists.");
  }
}

void StateOutput::Publish(const std::string& value) const {
  const std::string line = value + "\n";
  if (!path_.empty()) {
    const std::string draft = fmt::format("{}.{}.tmp", path_.string(), getpid());
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    errno = file.get() < 0 ? errno : ENOSPC;  // A short write sets none.
    if (file.get() < 0 || write(file.get(), line.data(), line.size()) != std::ssize(line) ||
        fsync(file.get()) != 0 || rename(draft.c_str(), path_.c_str()) != 0) {
      const std::string reason = std::strerror(errno);
      unlink(draft.c_str());
      throw singer::Error(fmt::format("Cannot save the state in {}: {}.", path_.string(), reason));
    }
  }
  if (isatty(STDOUT_FILENO) != 1) singer::WriteStdout(line);
}

}  // namespace target
