#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/errors.h"
#include "common/time.h"

// The one policy for trying again, whether a table, the binlog, a snapshot or a round has failed.
namespace tap {

enum class Remedy {
  kNone,
  kAtOnce,       // A few times. What was planned is out of date.
  kWait,         // Up to `retries` times without progress, with waits that grow.
  kWaitForever,  // The same without a limit.
};

// kAtOnce for a change of definition, and kWait for a lost connection.
[[nodiscard]] Remedy RemedyFor(const singer::Error& error);

struct Retry {
  std::string subject;  // For the log.
  int retries = 0;
  // Changes whenever an attempt has achieved something.
  std::function<std::uint64_t()> progress;
  // Called after every failure, to undo what the attempt left.
  std::function<Remedy(const singer::Error&)> recover;
};

// Calls `attempt` until it returns, or else gives its last failure. Throws only what ends the run
// whatever the caller would do: a signal, or an output that cannot be written.
[[nodiscard]] std::optional<singer::Error> Persist(const Retry& retry,
                                                   const std::function<void()>& attempt);

// Throws as soon as a stop is requested or the output's reader has gone.
void SleepWhileRead(singer::Duration duration);

}  // namespace tap
