#include "common/signals.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <string_view>
#include <thread>

namespace singer {
namespace {

constexpr unsigned kSecondsToStop = 3;
constexpr std::string_view kStoppedLine =
    "Stopped by a signal. What was committed stays; run again to carry on.\n";

std::atomic<bool> stop_requested = false;

void RequestStop(int /*signal*/) {
  if (!stop_requested.exchange(true)) alarm(kSecondsToStop);
}

void ExitAtOnce(int /*signal*/) {
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, kStoppedLine.data(), kStoppedLine.size());
  _exit(static_cast<int>(ExitCode::kFailed));
}

void SetHandler(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

}  // namespace

Interrupted::Interrupted() : Error(std::string(kStoppedLine.substr(0, kStoppedLine.size() - 1))) {}

void HandleSignals() {
  SetHandler(SIGTERM, RequestStop);
  SetHandler(SIGINT, RequestStop);
  SetHandler(SIGALRM, ExitAtOnce);
  SetHandler(SIGPIPE, SIG_IGN);
  SetHandler(SIGXFSZ, SIG_IGN);
}

bool StopRequested() { return stop_requested.load(std::memory_order_relaxed); }

void ThrowIfStopRequested() {
  if (StopRequested()) throw Interrupted();
}

void Sleep(Duration duration) {
  constexpr Duration kSlice = std::chrono::milliseconds(50);
  for (; duration > Duration::zero(); duration -= kSlice) {
    std::this_thread::sleep_for(std::min(duration, kSlice));
    ThrowIfStopRequested();
  }
}

}  // namespace singer
