#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "tap-mysql/binlog/decode/gtid_set.h"

namespace tap::binlog {

// A place in one server's log.
struct LogPoint {
  std::string file;
  std::uint64_t offset = 0;

  // The number that ends a file's name grows longer after 999999.
  std::strong_ordering operator<=>(const LogPoint& other) const {
    if (file.size() != other.file.size()) return file.size() <=> other.file.size();
    const int order = file.compare(other.file);
    return order != 0 ? order <=> 0 : offset <=> other.offset;
  }
  bool operator==(const LogPoint&) const = default;

  [[nodiscard]] std::string Text() const { return file + ":" + std::to_string(offset); }
};

// A point, with what it takes to tell whether it still means the same.
struct Position {
  LogPoint point;
  std::string server;           // Empty in another tap's bookmark.
  std::int64_t file_begun = 0;  // Seconds since 1970. Tells a file from a later one of its name.
  GtidSet gtids;                // None of them lies after the point.
};

}  // namespace tap::binlog
