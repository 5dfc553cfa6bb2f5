#pragma once

#include <mutex>

#include "tap-mysql/encode/buffer.h"
#include "tap-mysql/output/output.h"

namespace tap {

// One worker's way to stdout. It gathers messages, takes the output's turn when it first has to
// write, and keeps it until its read ends. So workers read small tables side by side.
class Channel {
 public:
  explicit Channel(Output& output) : output_(output), turn_(output.turn(), std::defer_lock) {}

  // Append whole lines to it, then call FlushIfFull.
  [[nodiscard]] Buffer& buffer() { return buffer_; }

  void FlushIfFull() {
    if (buffer_.size() >= kFlushBytes) Flush();
  }

  // Writes what is gathered, and returns the output with the turn held. Throws Interrupted once a
  // stop is requested.
  Output& Flush();

  // Each reports the end of a read, and gives up the turn. Fail drops what is unwritten.
  void End(const Report& report);
  void Fail(const std::string& id, const std::string& error);

  [[nodiscard]] Hints hints() const { return output_.hints(); }

 private:
  static constexpr std::size_t kFlushBytes = 128 << 10;

  Output& output_;
  Buffer buffer_;
  std::unique_lock<std::mutex> turn_;
};

}  // namespace tap
