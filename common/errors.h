#pragma once

#include <stdexcept>
#include <string>

namespace singer {

enum class ExitCode { kDone = 0, kFailed = 1, kUsage = 2, kDifferent = 3, kRetry = 75 };

// A failure whose message names the cause and the remedy. RunProgram prints it and exits with
// its code.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitCode code = ExitCode::kFailed)
      : std::runtime_error(message), code_(code) {}

  // Says where it happened, and keeps the exception's type.
  void Prefix(const std::string& context) {
    runtime_error::operator=(runtime_error(context + what()));
  }

  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

// A flag, setting, catalog or state is wrong. Running again will not help.
class SettingsError : public Error {
 public:
  explicit SettingsError(const std::string& message) : Error(message, ExitCode::kUsage) {}
};

}  // namespace singer
