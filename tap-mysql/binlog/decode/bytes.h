#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/errors.h"

namespace tap::binlog {

// An event is damaged, or of a kind that this program does not know.
class BadEvent : public singer::Error {
 public:
  using Error::Error;
};

inline void Require(bool holds, const char* otherwise) {
  if (!holds) throw BadEvent(otherwise);
}

// Each takes at most eight bytes.
[[nodiscard]] inline std::uint64_t LittleEndian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) {
    number = number << 8 | static_cast<unsigned char>(bytes[i]);
  }
  return number;
}

[[nodiscard]] inline std::uint64_t BigEndian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

// REQUIRES: one to eight bytes.
[[nodiscard]] inline std::int64_t SignedLittleEndian(std::string_view bytes) {
  const std::size_t unused = 64 - 8 * bytes.size();
  return static_cast<std::int64_t>(LittleEndian(bytes) << unused) >> unused;
}

[[nodiscard]] inline bool BitAt(std::string_view bitmap, std::size_t index) {
  return (bitmap[index / 8] >> (index % 8) & 1) != 0;
}

// Takes fields from the front of some bytes. Throws BadEvent where they run out.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Take(std::uint64_t count) {
    Require(count <= rest_.size(), "an event is shorter than its contents");
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint8_t Byte() { return static_cast<std::uint8_t>(Take(1)[0]); }
  std::uint64_t Number(std::size_t bytes) { return LittleEndian(Take(bytes)); }
  std::string_view Bitmap(std::uint64_t bits) { return Take(bits / 8 + (bits % 8 != 0 ? 1 : 0)); }

  // The protocol's integer of one, three, four or nine bytes.
  std::uint64_t Packed() {
    const std::uint8_t first = Byte();
    if (first < 251) return first;
    Require(first != 251 && first != 255, "an event holds a malformed length");
    return Number(first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace tap::binlog
