#include "tap-mysql/binlog/decode/scalars.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>

#include "tap-mysql/binlog/decode/bytes.h"

namespace tap::binlog {
namespace {

constexpr unsigned kGroupDigits = 9;
constexpr std::array<unsigned, kGroupDigits + 1> kBytesForDigits = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
constexpr unsigned kMostDecimalDigits = 81;
constexpr const char* kBadTime = "a row holds an impossible time";

unsigned Bits(std::uint64_t number, int lowest, int count) {
  return static_cast<unsigned>(number >> lowest & ((1ULL << count) - 1));
}

// Two digits a byte.
std::uint64_t Microseconds(std::uint64_t fraction, std::size_t bytes) {
  return fraction * (bytes == 1 ? 10000 : bytes == 2 ? 100 : 1);
}

template <std::size_t kSize>
std::array<unsigned char, kSize> Padded(std::string_view bytes) {
  Require(bytes.size() <= kSize, "a row holds a value that is too long for its type");
  std::array<unsigned char, kSize> padded{};
  bytes.copy(reinterpret_cast<char*>(padded.data()), kSize);
  return padded;
}

}  // namespace

unsigned DecimalBytes(unsigned precision, unsigned scale) {
  Require(precision >= 1 && precision <= kMostDecimalDigits && scale <= precision,
          "a DECIMAL has an impossible size");
  const auto bytes = [](unsigned digits) {
    return digits / kGroupDigits * 4 + kBytesForDigits[digits % kGroupDigits];
  };
  return bytes(precision - scale) + bytes(scale);
}

void AppendDecimal(std::string_view bytes, unsigned precision, unsigned scale, std::string& out) {
  const bool negative = (bytes[0] & 0x80) == 0;
  std::array<char, kMostDecimalDigits> digits{};
  std::size_t taken = 0;
  for (unsigned done = 0; done < precision;) {
    // Short groups lie at both ends.
    const unsigned leading = done == 0 ? (precision - scale) % kGroupDigits : 0;
    const unsigned count = leading != 0 ? leading : std::min(precision - done, kGroupDigits);
    std::uint32_t group = 0;
    for (unsigned i = 0; i < kBytesForDigits[count]; ++i, ++taken) {
      const int flipped = (negative ? 0xFF : 0) ^ (taken == 0 ? 0x80 : 0);
      group = group << 8 | static_cast<unsigned char>(bytes[taken] ^ flipped);
    }
    for (unsigned i = count; i-- > 0; group /= 10) {
      digits[done + i] = static_cast<char>('0' + group % 10);
    }
    Require(group == 0, "a row holds an impossible DECIMAL");
    done += count;
  }
  const std::string_view whole(digits.data(), precision - scale);
  const std::size_t first = whole.find_first_not_of('0');
  if (negative) out += '-';
  out += first == std::string_view::npos ? "0" : whole.substr(first);
  if (scale > 0) out.append(".").append(digits.data() + whole.size(), scale);
}

double DecodeReal(std::string_view bytes) {
  const std::uint64_t bits = LittleEndian(bytes);
  const double real = bytes.size() == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                        : std::bit_cast<double>(bits);
  Require(std::isfinite(real), "a row holds a number that is not finite");
  return real;
}

Clock UnpackTime(std::uint64_t fields, std::uint64_t microsecond) {
  const Clock clock{.hour = Bits(fields, 12, 10),
                    .minute = Bits(fields, 6, 6),
                    .second = Bits(fields, 0, 6),
                    .microsecond = static_cast<unsigned>(microsecond)};
  Require(clock.hour <= 838 && clock.minute < 60 && clock.second < 60 && microsecond < 1000000,
          kBadTime);
  return clock;
}

Clock UnpackDateTime(std::uint64_t fields, std::uint64_t microsecond) {
  Clock clock = UnpackTime(Bits(fields, 0, 17), microsecond);
  const unsigned months = Bits(fields, 22, 17);
  clock.year = months / 13;
  clock.month = months % 13;
  clock.day = Bits(fields, 17, 5);
  Require(clock.year <= 9999 && clock.hour < 24, kBadTime);
  return clock;
}

Clock DecodeDate(std::string_view bytes) {
  const std::uint64_t fields = LittleEndian(bytes);
  const Clock clock{Bits(fields, 9, 15), Bits(fields, 5, 4), Bits(fields, 0, 5)};
  Require(clock.year <= 9999 && clock.month <= 12, kBadTime);
  return clock;
}

Clock DecodeDateTime(std::string_view bytes) {
  return UnpackDateTime(BigEndian(bytes.substr(0, 5)),
                        Microseconds(BigEndian(bytes.substr(5)), bytes.size() - 5));
}

Clock DecodeTimestamp(std::string_view bytes) {
  const std::uint64_t seconds = BigEndian(bytes.substr(0, 4));
  const std::uint64_t microsecond = Microseconds(BigEndian(bytes.substr(4)), bytes.size() - 4);
  if (seconds == 0 && microsecond == 0) return {};
  Require(microsecond < 1000000, kBadTime);
  const std::chrono::year_month_day day{std::chrono::sys_days(std::chrono::days(seconds / 86400))};
  const auto of_day = static_cast<unsigned>(seconds % 86400);
  return {static_cast<unsigned>(static_cast<int>(day.year())),
          static_cast<unsigned>(day.month()),
          static_cast<unsigned>(day.day()),
          of_day / 3600,
          of_day / 60 % 60,
          of_day % 60,
          static_cast<unsigned>(microsecond)};
}

Clock DecodeTime(std::string_view bytes) {
  const std::uint64_t zero = 1ULL << (8 * bytes.size() - 1);
  const std::uint64_t stored = BigEndian(bytes);
  const std::uint64_t length = stored < zero ? zero - stored : stored - zero;
  const std::size_t fraction_bytes = bytes.size() - 3;
  const int fraction_bits = 8 * static_cast<int>(fraction_bytes);
  Clock clock = UnpackTime(length >> fraction_bits,
                           Microseconds(Bits(length, 0, fraction_bits), fraction_bytes));
  clock.negative = stored < zero;
  return clock;
}

void AppendUuid(std::string_view bytes, std::string& out) {
  const auto padded = Padded<16>(bytes);
  for (std::size_t i = 0; i < padded.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
    out += fmt::format("{:02x}", padded[i]);
  }
}

void AppendInet4(std::string_view bytes, std::string& out) {
  const auto parts = Padded<4>(bytes);
  out += fmt::format("{}.{}.{}.{}", parts[0], parts[1], parts[2], parts[3]);
}

// Unlike inet_ntop, MariaDB also shortens a single group of zeros.
void AppendInet6(std::string_view bytes, std::string& out) {
  const auto padded = Padded<16>(bytes);
  std::array<unsigned, 8> groups{};
  std::size_t gap_start = groups.size();
  std::size_t gap_length = 0;
  for (std::size_t i = 0, zeros = 0; i < groups.size(); ++i) {
    groups[i] = padded[2 * i] * 256U + padded[2 * i + 1];
    zeros = groups[i] == 0 ? zeros + 1 : 0;
    if (zeros > gap_length) {
      gap_length = zeros;
      gap_start = i + 1 - zeros;
    }
  }
  if (gap_start == 0 && (gap_length == 6 || (gap_length == 5 && groups[5] == 0xFFFF))) {
    out += gap_length == 6 ? "::" : "::ffff:";
    AppendInet4(bytes.substr(std::min<std::size_t>(bytes.size(), 12)), out);
    return;
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (i == gap_start) {
      out += "::";
      i += gap_length - 1;
    } else {
      if (i > 0 && i != gap_start + gap_length) out += ':';
      out += fmt::format("{:x}", groups[i]);
    }
  }
}

}  // namespace tap::binlog
