#include "tap-mysql/state/checksum.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tap {
namespace {

constexpr std::size_t kMostHashesKept = 256;
constexpr std::size_t kHashDigits = 8;

template <typename Number>
bool ParseHex(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  return error == std::errc() && end == text.end();
}

}  // namespace

std::optional<Checksum> Checksum::Parse(std::string_view text) {
  Checksum checksum;
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    const bool parsed = ParseHex(text.substr(0, colon), checksum.count_) &&
                        ParseHex(text.substr(colon + 1), checksum.sum_);
    return parsed ? std::optional(checksum) : std::nullopt;
  }
  for (; !text.empty(); text.remove_prefix(kHashDigits)) {
    std::uint32_t hash = 0;
    if (text.size() < kHashDigits || !ParseHex(text.substr(0, kHashDigits), hash)) {
      return std::nullopt;
    }
    checksum.Add(hash);
  }
  return checksum;
}

void Checksum::Add(std::uint32_t hash) {
  if (++count_ <= kMostHashesKept) hashes_.insert(std::ranges::upper_bound(hashes_, hash), hash);
  sum_ += hash;
}

bool Checksum::AddsTo(const Checksum& earlier) const {
  if (IsSmall() && earlier.IsSmall()) return !std::ranges::includes(earlier.hashes_, hashes_);
  return count_ > 0 && (count_ != earlier.count_ || sum_ != earlier.sum_);
}

bool Checksum::SharesRowWith(const Checksum& other) const {
  return std::ranges::find_first_of(hashes_, other.hashes_) != hashes_.end();
}

std::string Checksum::Text() const {
  return IsSmall() ? fmt::format("{:08x}", fmt::join(hashes_, ""))
                   : fmt::format("{:x}:{:x}", count_, sum_);
}

std::vector<std::string> Checksum::Tokens() const {
  if (!IsSmall()) return {Text()};
  std::vector<std::string> tokens;
  for (const std::uint32_t hash : hashes_) tokens.push_back(fmt::format("{:08x}", hash));
  return tokens;
}

}  // namespace tap
