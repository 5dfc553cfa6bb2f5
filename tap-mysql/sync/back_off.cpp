#include "tap-mysql/sync/back_off.h"

#include <algorithm>

#include "common/json.h"
#include "common/log.h"
#include "common/signals.h"

namespace tap {

BackOff::BackOff(const singer::Json& settings) : allowed_(settings.value("retries", 0)) {}

bool BackOff::Wait(std::string_view subject, const singer::Error& error) {
  constexpr singer::Duration kFirstWait = std::chrono::milliseconds(500);
  constexpr singer::Duration kLongestWait = std::chrono::seconds(30);
  if (used_ >= allowed_) return false;
  const singer::Duration wait = std::min(kFirstWait * (1 << std::min(used_++, 10)), kLongestWait);
  std::string_view cause = error.what();
  if (cause.ends_with('.')) cause.remove_suffix(1);
  singer::LogWarning("{}: {}. Trying again in {}.", subject, cause, singer::FormatDuration(wait));
  singer::Sleep(wait);
  return true;
}

}  // namespace tap
