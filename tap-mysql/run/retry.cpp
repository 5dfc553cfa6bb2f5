#include "tap-mysql/run/retry.h"

#include <algorithm>

#include "common/io.h"
#include "common/log.h"
#include "common/signals.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

constexpr int kMostAtOnce = 5;
constexpr singer::Duration kFirstWait = std::chrono::milliseconds(500);
constexpr singer::Duration kLongestWait = std::chrono::seconds(30);

}  // namespace

Remedy RemedyFor(const singer::Error& error) {
  const auto* const cause = dynamic_cast<const ServerError*>(&error);
  if (cause != nullptr && cause->IsSchemaChange()) return Remedy::kAtOnce;
  return cause != nullptr && cause->IsConnectionLost() ? Remedy::kWait : Remedy::kNone;
}

std::optional<singer::Error> Persist(const Retry& retry, const std::function<void()>& attempt) {
  singer::Duration wait = kFirstWait;
  for (int at_once = 0, waits = 0;;) {
    const std::uint64_t before = retry.progress();
    try {
      attempt();
      return std::nullopt;
    } catch (const singer::Error& error) {
      const Remedy remedy = retry.recover(error);
      singer::ThrowIfStopRequested();
      singer::RequireStdoutReader();
      if (retry.progress() != before) std::tie(wait, waits) = std::pair(kFirstWait, 0);
      std::string_view cause = error.what();
      if (cause.ends_with('.')) cause.remove_suffix(1);
      if (remedy == Remedy::kAtOnce && at_once++ < kMostAtOnce) {
        singer::LogInfo("{}: {}. Trying again.", retry.subject, cause);
        continue;
      }
      if (remedy != Remedy::kWaitForever && (remedy != Remedy::kWait || waits++ >= retry.retries)) {
        return error;
      }
      singer::LogWarning("{}: {}. Trying again in {}.", retry.subject, cause,
                         singer::FormatDuration(wait));
    }
    SleepWhileRead(wait);
    wait = std::min(2 * wait, kLongestWait);
  }
}

void SleepWhileRead(singer::Duration duration) {
  constexpr singer::Duration kStep = std::chrono::milliseconds(250);
  for (; duration > singer::Duration::zero(); duration -= kStep) {
    singer::Sleep(std::min(duration, kStep));
    singer::RequireStdoutReader();
  }
}

}  // namespace tap
