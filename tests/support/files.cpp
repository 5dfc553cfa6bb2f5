#include "tests/support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "common/io.h"

namespace singer::test {

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / "singer-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("Cannot create " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::operator/(std::string_view name) const {
  return path_ + "/" + std::string(name);
}

std::string TempFolder::Write(std::string_view name, std::string_view bytes) const {
  std::string path = *this / name;
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("Cannot write " + path);
  }
  return path;
}

std::string TempFolder::Read(std::string_view name) const { return ReadFile(*this / name, "test"); }

std::string SourcePath(std::string_view relative) {
  return SOURCE_FOLDER "/" + std::string(relative);
}

std::string EnvironmentOr(const char* name, std::string_view fallback) {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != '\0' ? value : fallback);
}

}  // namespace singer::test
