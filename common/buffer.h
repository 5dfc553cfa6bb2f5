#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <string_view>

namespace singer {

// A short text that is appended again and again. Padding lets it be copied in whole blocks.
class Snippet {
 public:
  static constexpr std::size_t kBlock = 32;

  explicit Snippet(const std::string& text)
      : size_(text.size()), padded_(text + std::string(kBlock, ' ')) {}

 private:
  friend class Buffer;

  std::size_t size_;
  std::string padded_;
};

// Bytes that are written through a bare pointer: Reserve the most that may be needed, write,
// Commit. Room that is reserved and never written takes no memory.
class Buffer {
 public:
  [[nodiscard]] char* Reserve(std::size_t bytes) {
    if (capacity_ - size_ < bytes) Grow(bytes);
    return data_.get() + size_;
  }
  void Commit(const char* end) { size_ = static_cast<std::size_t>(end - data_.get()); }

  void Append(std::string_view text) {
    std::memcpy(Reserve(text.size() + 1), text.data(), text.size());
    size_ += text.size();
  }

  void Append(const Snippet& snippet) {
    char* const out = Reserve(snippet.padded_.size());
    for (std::size_t at = 0; at < snippet.size_; at += Snippet::kBlock) {
      std::memcpy(out + at, snippet.padded_.data() + at, Snippet::kBlock);
    }
    size_ += snippet.size_;
  }

  void Truncate(std::size_t size) { size_ = size; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(char* data) const { std::free(data); }
  };

  // realloc moves a large block without copying it, so a huge row is never held twice.
  [[gnu::noinline]] void Grow(std::size_t bytes) {
    const std::size_t capacity = size_ + bytes + capacity_ / 4;
    char* const old = data_.release();
    char* const grown = static_cast<char*>(std::realloc(old, capacity));
    data_.reset(grown == nullptr ? old : grown);
    if (grown == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }

  std::unique_ptr<char, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace singer
