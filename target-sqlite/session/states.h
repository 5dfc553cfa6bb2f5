#pragma once

#include <filesystem>
#include <string>

#include "target-sqlite/settings.h"

// The two ways in which a state leaves the target.
namespace target {

// Where committed states go: to stdout unless that is a terminal, and to a file if one is named.
class StateOutput {
 public:
  // Throws SettingsError if `path` cannot be replaced safely.
  StateOutput(const std::string& path, const std::string& database);

  // The file always holds one whole line, even after a crash.
  void Publish(const std::string& value) const;

 private:
  std::filesystem::path path_;
};

// For --print-state: the state that the next run should start from, on one line, or "{}". It has
// the bookmarks of earlier runs too, and the tables' digests. It lacks those of tables that cannot
// be carried on. Neither creates nor locks the file.
[[nodiscard]] std::string ResumeState(const Settings& settings);

}  // namespace target
