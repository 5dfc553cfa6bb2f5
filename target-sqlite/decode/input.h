#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "target-sqlite/decode/messages.h"
#include "target-sqlite/descriptor.h"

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
  void Deliver(std::vector<Message> messages);

  Descriptor source_;
  Descriptor closing_;  // Becomes readable to wake the thread.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Message> queued_;
  std::size_t queued_weight_ = 0;
  bool closed_ = false;

  std::deque<Message> taken_;  // The caller's thread alone uses it.
  std::thread thread_;
};

}  // namespace target
