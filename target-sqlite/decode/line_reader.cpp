#include "target-sqlite/decode/line_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.h"

namespace target {
namespace {

constexpr std::size_t kReadBytes = 256 << 10;
constexpr std::size_t kMaxLineMebibytes = 512;

}  // namespace

std::optional<singer::Buffer> LineReader::Next() {
  while (!ended_) {
    if (pending_.size() > kMaxLineMebibytes << 20) {
      throw singer::Error(fmt::format(
          "The line is longer than the limit of {} MiB. Leave out the column that makes it so",
          kMaxLineMebibytes));
    }
    char* const start = pending_.Reserve(kReadBytes + kLinePadding);
    const std::string_view read(start, source_({start, kReadBytes}));
    ended_ = read.empty();
    pending_.Commit(read.end());
    if (const void* newline = memrchr(start, '\n', read.size())) {
      return Take({pending_.view().data(), static_cast<const char*>(newline) + 1});
    }
  }
  return pending_.size() == 0 ? std::nullopt : std::optional(Take(pending_.view()));
}

singer::Buffer LineReader::Take(std::string_view whole) {
  const std::string_view rest = pending_.view().substr(whole.size());
  singer::Buffer lines;
  if (whole.size() < kReadBytes / 4) {  // A few lines must not keep a whole buffer alive.
    lines.Append(whole);
    pending_.Truncate(0);
    pending_.Commit(std::ranges::copy(rest, pending_.Reserve(0)).out);
  } else {
    lines.Append(rest);
    std::swap(lines, pending_);
    lines.Truncate(whole.size());
  }
  std::memset(lines.Reserve(kLinePadding), ' ', kLinePadding);
  return lines;
}

}  // namespace target
