#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "common/errors.h"

namespace tap {

// The tables that failed in a run. Thread-safe.
class Failures {
 public:
  // Logs the error.
  void Add(const std::string& id, const singer::Error& error);

  [[nodiscard]] bool empty() const;
  [[nodiscard]] bool Has(const std::string& id) const;

  // Throws one error for them all, which asks for a retry only if each of them does.
  void ThrowIfAny() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> ids_;
  singer::ExitCode code_ = singer::ExitCode::kDone;
};

}  // namespace tap
