#include "target-sqlite/decode/input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/errors.h"
#include "common/io.h"
#include "target-sqlite/decode/decoder.h"

namespace target {
namespace {

constexpr std::size_t kMaxQueuedWeight = 12 << 20;  // Lasts through a commit.
constexpr auto kLongestWait = std::chrono::milliseconds(100);

int OpenSource(const std::string& path) {
  if (path.empty() || path == "-") {
    if (isatty(STDIN_FILENO) == 1) {
      throw singer::SettingsError(
          "This program expects Singer messages on standard input. Pipe a tap into it, as in "
          "\"tap-mysql --url mysql://user@host/shop | target-sqlite -d shop.db\", or see --help.");
    }
    singer::EnlargePipe(STDIN_FILENO);
    return dup(STDIN_FILENO);
  }
  return open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

// One thread allocates buffers and another frees them. By default malloc would hand each back to
// the kernel and fault it in again.
void KeepFreedBuffers() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

}  // namespace

Input::Input(const std::string& path)
    : source_(OpenSource(path)), closing_(eventfd(0, EFD_CLOEXEC)) {
  if (source_.get() < 0) {
    throw singer::SettingsError(
        fmt::format("Cannot read the input {}: {}.", path, std::strerror(errno)));
  }
  KeepFreedBuffers();
  thread_ = std::thread(&Input::DecodeAll, this);
}

Input::~Input() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  eventfd_write(closing_.get(), 1);
  thread_.join();
}

std::optional<Message> Input::Next(Clock::time_point deadline) {
  if (taken_.empty()) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, std::min(deadline, Clock::now() + kLongestWait),
                             [this] { return !queued_.empty(); })) {
      return std::nullopt;
    }
    taken_.swap(queued_);
    queued_weight_ = 0;
    changed_.notify_all();
  }
  Message message = std::move(taken_.front());
  taken_.pop_front();
  return message;
}

void Input::DecodeAll() {
  InputEnd end;
  try {
    DecodeMessages([this](std::span<char> buffer) { return ReadSome(buffer); },
                   [this](std::vector<Message> messages) { Deliver(std::move(messages)); });
  } catch (...) {
    end.failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  queued_.push_back({end});
  changed_.notify_all();
}

std::size_t Input::ReadSome(std::span<char> buffer) {
  while (true) {
    std::array<pollfd, 2> waits = {{{source_.get(), POLLIN, 0}, {closing_.get(), POLLIN, 0}}};
    if (poll(waits.data(), waits.size(), -1) > 0) {
      if (waits[1].revents != 0) throw Closed();
      const ssize_t count = read(source_.get(), buffer.data(), buffer.size());
      if (count >= 0) return static_cast<std::size_t>(count);
    }
    if (errno != EINTR && errno != EAGAIN) throw singer::Error(std::strerror(errno));
  }
}

void Input::Deliver(std::vector<Message> messages) {
  std::unique_lock lock(mutex_);
  for (Message& message : messages) {
    queued_weight_ += message.weight;
    queued_.push_back(std::move(message));
  }
  changed_.notify_all();
  changed_.wait(lock, [this] { return closed_ || queued_weight_ < kMaxQueuedWeight; });
  if (closed_) throw Closed();
}

}  // namespace target
