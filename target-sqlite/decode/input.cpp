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
    : source_(OpenSource(path)), closing_(eventfd(0, EFD_CLOEXEC)), queue_(kMaxQueuedWeight) {
  if (source_.get() < 0) {
    throw singer::SettingsError(
        fmt::format("Cannot read the input {}: {}.", path, std::strerror(errno)));
  }
  KeepFreedBuffers();
  thread_ = std::thread(&Input::DecodeAll, this);
}

Input::~Input() {
  queue_.Close();
  eventfd_write(closing_.get(), 1);
  thread_.join();
}

std::optional<Message> Input::Next(Clock::time_point deadline) {
  return queue_.Pop(std::min(deadline, Clock::now() + kLongestWait));
}

void Input::DecodeAll() {
  InputEnd end;
  try {
    DecodeMessages([this](std::span<char> buffer) { return ReadSome(buffer); },
                   [this](Message message) {
                     const std::size_t weight = message.weight;
                     if (!queue_.Push(std::move(message), weight)) throw Closed();
                   });
  } catch (...) {
    end.failure = std::current_exception();
  }
  queue_.Push({end}, 0);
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

}  // namespace target
