#pragma once

#include <functional>
#include <string>

#include "common/time.h"
#include "target-sqlite/descriptor.h"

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
  Descriptor file_;
};

}  // namespace target
