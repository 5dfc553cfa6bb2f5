#pragma once

#include <functional>
#include <optional>
#include <span>

#include "common/buffer.h"

namespace target {

// Bytes after the lines that may be read, as vector instructions do.
inline constexpr std::size_t kLinePadding = 64;

class LineReader {
 public:
  // Fills the start of a buffer and returns the number of bytes, which is zero at the end.
  using Source = std::function<std::size_t(std::span<char>)>;

  explicit LineReader(Source source) : source_(std::move(source)) {}

  // The whole lines that have arrived, as soon as there is one. The input's last line may lack its
  // newline. Nothing at the end of input. Throws Error for a line past the limit.
  [[nodiscard]] std::optional<singer::Buffer> Next();

 private:
  [[nodiscard]] singer::Buffer Take(std::string_view whole);

  Source source_;
  singer::Buffer pending_;  // Holds no newline between calls.
  bool ended_ = false;
};

}  // namespace target
