#include "common/line_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/errors.h"

namespace singer {
namespace {

constexpr std::size_t kReadBytes = 256 << 10;
constexpr std::size_t kMaxLineBytes = LineReader::kMaxLineMebibytes << 20;

}  // namespace

// realloc moves a large buffer by remapping it, so a long line is never held twice.
void Lines::Reserve(std::size_t capacity) {
  char* const old = bytes_.release();
  char* const grown = static_cast<char*>(std::realloc(old, capacity + kPadding));
  bytes_.reset(grown == nullptr ? old : grown);
  if (grown == nullptr) throw std::bad_alloc();
  capacity_ = capacity;
}

void Lines::Assign(std::string_view text, std::size_t capacity) {
  Reserve(capacity);
  std::ranges::copy(text, bytes_.get());
  size_ = text.size();
}

std::optional<Lines> LineReader::Next() {
  while (!ended_) {
    if (pending_.size_ > kMaxLineBytes) {
      throw Error(fmt::format(
          "The line is longer than the limit of {} MiB. Leave out the column that makes it so",
          kMaxLineMebibytes));
    }
    if (pending_.capacity_ - pending_.size_ < kReadBytes / 2) {
      pending_.Reserve(pending_.size_ + std::max(kReadBytes, pending_.size_ / 8));
    }
    char* const start = pending_.bytes_.get() + pending_.size_;
    const std::size_t count =
        source_({start, std::min(kReadBytes, pending_.capacity_ - pending_.size_)});
    ended_ = count == 0;
    pending_.size_ += count;
    if (const void* newline = memrchr(start, '\n', count)) {
      return Take(
          static_cast<std::size_t>(static_cast<const char*>(newline) + 1 - pending_.bytes_.get()));
    }
  }
  if (pending_.size_ == 0) return std::nullopt;
  return Take(pending_.size_);
}

Lines LineReader::Take(std::size_t size) {
  const std::string_view rest = pending_.text().substr(size);
  Lines lines;
  if (size < kReadBytes / 4) {  // A few lines must not keep a whole buffer alive.
    lines.Assign(pending_.text().substr(0, size), size);
    std::memmove(pending_.bytes_.get(), rest.data(), rest.size());
    pending_.size_ = rest.size();
  } else {
    lines.Assign(rest, rest.size() + kReadBytes);
    std::swap(lines, pending_);
    lines.size_ = size;
  }
  std::memset(lines.bytes_.get() + size, ' ', Lines::kPadding);
  return lines;
}

}  // namespace singer
