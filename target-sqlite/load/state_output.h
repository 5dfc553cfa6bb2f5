#pragma once

#include <filesystem>
#include <string>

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

}  // namespace target
