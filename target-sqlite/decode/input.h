#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <thread>

#include "common/io.h"
#include "common/queue.h"
#include "target-sqlite/decode/messages.h"

namespace target {

using Clock = std::chrono::steady_clock;

// The messages of stdin or a file, decoded a little ahead on a thread of their own.
class Input {
 public:
  // An empty `path` or "-" means stdin. Throws SettingsError if that is a terminal.
  explicit Input(const std::string& path);
  ~Input();

  // Nothing if no message comes by `deadline`, or within a moment, so that the caller can look for
  // signals. The last message is an InputEnd.
  [[nodiscard]] std::optional<Message> Next(Clock::time_point deadline = Clock::time_point::max());

 private:
  struct Closed {};

  void DecodeAll();
  std::size_t ReadSome(std::span<char> buffer);

  singer::Descriptor source_;
  singer::Descriptor closing_;  // Becomes readable to wake the thread.

  singer::Queue<Message> queue_;
  std::thread thread_;
};

}  // namespace target
