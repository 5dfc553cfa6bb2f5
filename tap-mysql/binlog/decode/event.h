#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The layouts of binlog events. Views lead into the event's bytes. Every parser throws BadEvent.
namespace tap::binlog {

inline constexpr std::size_t kHeaderBytes = 19;

// What an event means to this program. Most stand for several of the servers' type codes.
enum class EventKind {
  kUnknown,
  kIrrelevant,
  kOutOfBand,  // Sent beside the log, so that its offset means nothing.
  kFormat,
  kRotate,
  kMysqlGtid,
  kOtherMysqlGtid,  // Anonymous or tagged.
  kMariadbGtid,
  kQuery,
  kLoadData,
  kCommit,
  kXaPrepare,
  kTableMap,
  kRows,
  kPayload,
  kIncident,
};

enum class Checksum { kNone, kCrc32 };

struct Event {
  EventKind kind = EventKind::kUnknown;
  std::uint8_t type = 0;
  std::uint32_t seconds = 0;
  std::uint32_t server_id = 0;
  std::uint32_t end_offset = 0;  // The low bits of it, or zero.
  bool artificial = false;
  std::string_view body;
};

[[nodiscard]] Event ParseEvent(std::string_view bytes, Checksum checksum);

// REQUIRES: `bytes` begins with a whole header.
[[nodiscard]] std::uint64_t DeclaredSize(std::string_view bytes);

// What the events after a kFormat event carry.
[[nodiscard]] Checksum ChecksumAfter(const Event& format);

struct Query {
  std::string_view database;  // The session's default.
  std::string_view sql;
};

// `room` holds what had to be unpacked.
[[nodiscard]] Query ParseQuery(const Event& event, std::string& room);

enum class RowChange { kInsert, kUpdate, kDelete, kPartialUpdate };

struct Rows {
  RowChange change = RowChange::kInsert;
  std::uint32_t seconds = 0;
  std::uint64_t table_id = 0;
  std::uint64_t column_count = 0;
  // Bitmaps of the columns that are present. Only an update has two that differ.
  std::string_view before_columns;
  std::string_view after_columns;
  std::string_view images;
};

[[nodiscard]] Rows ParseRows(const Event& event, std::string& room);

}  // namespace tap::binlog
