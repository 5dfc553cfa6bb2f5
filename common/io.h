#pragma once

#include <unistd.h>

#include <string>
#include <string_view>

namespace singer {

// Owns a file descriptor, which is negative if opening failed.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

// Writes all of `bytes` to stdout. Throws Error if the reader has gone or the disk is full.
void WriteStdout(std::string_view bytes);

// Throws the same Error if stdout is a pipe whose reader has gone.
void RequireStdoutReader();

// The whole file, or stdin for "-". Throws SettingsError naming `role` ("config") and the path.
[[nodiscard]] std::string ReadFile(const std::string& path, std::string_view role);

// Gives a pipe the largest buffer that needs no privilege. Does nothing to other files.
void EnlargePipe(int descriptor);

}  // namespace singer
