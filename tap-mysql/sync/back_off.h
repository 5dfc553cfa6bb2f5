#pragma once

#include <string_view>

#include "common/errors.h"
#include "common/json_fwd.h"

namespace tap {

// The growing waits between attempts to reconnect.
class BackOff {
 public:
  explicit BackOff(const singer::Json& settings);

  // Says what happened to `subject` and waits. False, at once, if `retries` are used up.
  [[nodiscard]] bool Wait(std::string_view subject, const singer::Error& error);

  // For when an attempt has made progress.
  void Reset() { used_ = 0; }

 private:
  int allowed_;
  int used_ = 0;
};

}  // namespace tap
