#pragma once

#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace singer {

// Whole lines in a buffer of their own, so that views into them can outlive the reader.
class Lines {
 public:
  // Bytes after text() that may be read, as vector instructions do.
  static constexpr std::size_t kPadding = 64;

  // Ends with a newline unless the input ended without one.
  [[nodiscard]] std::string_view text() const { return {bytes_.get(), size_}; }

 private:
  friend class LineReader;

  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  void Reserve(std::size_t capacity);
  void Assign(std::string_view text, std::size_t capacity);

  std::unique_ptr<char, Free> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

class LineReader {
 public:
  static constexpr std::size_t kMaxLineMebibytes = 512;

  // Fills the start of a buffer and returns the number of bytes, which is zero at the end.
  using Source = std::function<std::size_t(std::span<char>)>;

  explicit LineReader(Source source) : source_(std::move(source)) {}

  // The lines that have arrived, as soon as there is one. Nothing at the end of input. Throws
  // Error for a line past the limit.
  [[nodiscard]] std::optional<Lines> Next();

 private:
  [[nodiscard]] Lines Take(std::size_t size);

  Source source_;
  Lines pending_;  // Holds no newline between calls.
  bool ended_ = false;
};

}  // namespace singer
