#pragma once

#include <string>
#include <string_view>

namespace singer::test {

// A new, empty folder, removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const;

  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view bytes) const;
  [[nodiscard]] std::string Read(std::string_view name) const;

 private:
  std::string path_;
};

// The full path of a file of this project, such as "schemas/messages.json".
[[nodiscard]] std::string SourcePath(std::string_view relative);

// An environment variable, or `fallback` if it is unset or empty.
[[nodiscard]] std::string EnvironmentOr(const char* name, std::string_view fallback);

}  // namespace singer::test
