#pragma once

#include "common/errors.h"
#include "common/time.h"

namespace singer {

class Interrupted : public Error {
 public:
  Interrupted();
};

// From here on SIGTERM and SIGINT request a stop and interrupt system calls with EINTR, and a
// closed pipe is an error to report. A process that has not stopped three seconds later, because it
// is blocked inside a library, says so and exits, which is as safe as any kill.
void HandleSignals();

[[nodiscard]] bool StopRequested();
void ThrowIfStopRequested();

// Throws Interrupted as soon as a stop is requested.
void Sleep(Duration duration);

}  // namespace singer
