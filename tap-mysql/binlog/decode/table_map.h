#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tap-mysql/binlog/decode/bytes.h"

namespace tap::binlog {

// The servers' codes.
enum class LoggedType : std::uint8_t {
  kTiny = 1,
  kShort = 2,
  kLong = 3,
  kFloat = 4,
  kDouble = 5,
  kLongLong = 8,
  kInt24 = 9,
  kDate = 10,
  kYear = 13,
  kVarchar = 15,
  kBit = 16,
  kTimestamp = 17,
  kDateTime = 18,
  kTime = 19,
  kCompressedBlob = 140,
  kCompressedVarchar = 141,
  kVector = 242,
  kJson = 245,
  kDecimal = 246,
  kEnum = 247,
  kSet = 248,
  kBlob = 252,
  kChar = 254,
  kGeometry = 255,
};

struct LoggedColumn {
  LoggedType type = LoggedType::kTiny;
  // A value has `bytes` bytes, unless a length of `length_bytes` bytes comes before it.
  unsigned length_bytes = 0;
  unsigned bytes = 0;
  unsigned precision = 0;  // Of a DECIMAL.
  unsigned scale = 0;
};

// How a table's rows are laid out in the events that follow.
struct TableMap {
  std::string database;
  std::string table;
  std::vector<LoggedColumn> columns;  // None if the width of one is unknown.
};

// Throws BadEvent.
[[nodiscard]] TableMap ParseTableMap(std::string_view body);

// One column of a row image.
struct Slice {
  enum class State { kAbsent, kNull, kValue };

  State state = State::kAbsent;
  std::string_view bytes;

  bool operator==(const Slice&) const = default;
};

using Image = std::vector<Slice>;

// Takes one row image from `reader`. Throws BadEvent.
// REQUIRES: `present` has a bit for each column.
void CutImage(const TableMap& map, std::string_view present, ByteReader& reader, Image& image);

}  // namespace tap::binlog
