#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tap {

// Stands for a set of rows by their hashes: each hash while they are few, otherwise their sum.
class Checksum {
 public:
  // Nothing if `text` did not come from Text.
  [[nodiscard]] static std::optional<Checksum> Parse(std::string_view text);

  void Add(std::uint32_t hash);

  [[nodiscard]] bool empty() const { return count_ == 0; }

  // Whether this may hold a row that `earlier` lacks. While both are small, rows that have only
  // left do not count.
  [[nodiscard]] bool AddsTo(const Checksum& earlier) const;

  // REQUIRES: both are small.
  [[nodiscard]] bool SharesRowWith(const Checksum& other) const;

  [[nodiscard]] std::string Text() const;

  // Each row's hash while they are few, and otherwise one text for them all. Sorted.
  [[nodiscard]] std::vector<std::string> Tokens() const;

 private:
  [[nodiscard]] bool IsSmall() const { return hashes_.size() == count_; }

  std::uint64_t count_ = 0;
  std::uint64_t sum_ = 0;
  std::vector<std::uint32_t> hashes_;  // Sorted.
};

}  // namespace tap
