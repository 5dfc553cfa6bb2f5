#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tap {

// The families of column types that are read, compared and encoded alike.
enum class ColumnKind {
  kSigned,
  kUnsigned,  // YEAR too.
  kBit,
  kDecimal,
  kFloat,
  kDouble,
  kDate,
  kDateTime,
  kTimestamp,
  kTime,
  kText,    // ENUM, SET, JSON, UUID, INET4 and INET6 too.
  kBinary,  // VECTOR too.
  kSpatial,
};

[[nodiscard]] constexpr bool IsDated(ColumnKind kind) {
  return kind == ColumnKind::kDate || kind == ColumnKind::kDateTime ||
         kind == ColumnKind::kTimestamp;
}

[[nodiscard]] constexpr bool IsInteger(ColumnKind kind) {
  return kind == ColumnKind::kSigned || kind == ColumnKind::kUnsigned || kind == ColumnKind::kBit;
}

[[nodiscard]] constexpr bool IsNumeric(ColumnKind kind) {
  return IsInteger(kind) || kind == ColumnKind::kDecimal || kind == ColumnKind::kFloat ||
         kind == ColumnKind::kDouble;
}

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
