#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tap {

// The fields of a DATE, DATETIME, TIMESTAMP (at UTC) or TIME, which need not be a possible date.
struct Clock {
  unsigned year = 0;
  unsigned month = 0;
  unsigned day = 0;
  unsigned hour = 0;  // Up to 838 in a TIME.
  unsigned minute = 0;
  unsigned second = 0;
  unsigned microsecond = 0;
  bool negative = false;
};

// One value, from a SELECT or from the binlog. The column's kind says which member holds it.
struct Cell {
  bool null = true;
  std::uint64_t integer = 0;  // kSigned in two's complement, kUnsigned, kBit.
  double real = 0;            // kDouble, and kFloat widened.
  Clock clock;                // kDate, kDateTime, kTimestamp, kTime.
  // kDecimal as digits, kText as UTF-8, kBinary and kSpatial as stored. Valid until the next row.
  std::string_view bytes;
};

using Row = std::span<const Cell>;

}  // namespace tap
