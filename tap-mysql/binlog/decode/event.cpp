#include "tap-mysql/binlog/decode/event.h"

#include <zlib.h>

#include <array>

#include "tap-mysql/binlog/decode/bytes.h"
#include "tap-mysql/binlog/decode/compression.h"

namespace tap::binlog {
namespace {

constexpr std::size_t kChecksumBytes = 4;
constexpr std::size_t kTableIdBytes = 6;
constexpr std::uint8_t kPartialUpdateType = 39;
constexpr std::uint8_t kCompressedQueryType = 165;
// Each is the first of three types: insert, update and delete.
constexpr std::uint8_t kRowsV1 = 23;
constexpr std::uint8_t kRowsV2 = 30;
constexpr std::uint8_t kCompressedRowsV1 = 166;
constexpr std::uint8_t kCompressedRowsV2 = 169;

constexpr std::array<EventKind, 256> kEventKinds = [] {
  std::array<EventKind, 256> kinds{};
  const auto set = [&kinds](EventKind kind, std::initializer_list<int> types) {
    for (const int type : types) kinds.at(static_cast<std::size_t>(type)) = kind;
  };
  set(EventKind::kQuery, {2, kCompressedQueryType});
  set(EventKind::kRotate, {4});
  set(EventKind::kFormat, {15});
  set(EventKind::kCommit, {16});
  set(EventKind::kLoadData, {18});
  set(EventKind::kTableMap, {19});
  set(EventKind::kIncident, {26});
  set(EventKind::kMysqlGtid, {33});
  set(EventKind::kOtherMysqlGtid, {34, 42});
  set(EventKind::kXaPrepare, {38});
  set(EventKind::kPayload, {40});
  set(EventKind::kMariadbGtid, {162});
  set(EventKind::kRows, {kPartialUpdateType});
  for (const int first : {kRowsV1, kRowsV2, kCompressedRowsV1, kCompressedRowsV2}) {
    set(EventKind::kRows, {first, first + 1, first + 2});
  }
  // Heartbeats, and the start of encryption.
  set(EventKind::kOutOfBand, {27, 41, 164});
  // The variables and files of a statement, which its own event follows.
  set(EventKind::kIrrelevant, {5, 9, 11, 13, 14, 17});
  // Shutdown, comments, lists of earlier GTIDs, group membership, checkpoints.
  set(EventKind::kIrrelevant, {3, 28, 29, 160, 35, 163, 36, 37, 161});
  return kinds;
}();

}  // namespace

std::uint64_t DeclaredSize(std::string_view bytes) { return LittleEndian(bytes.substr(9, 4)); }

Event ParseEvent(std::string_view bytes, Checksum checksum) {
  constexpr std::uint64_t kArtificial = 0x20;
  constexpr std::uint64_t kIgnorable = 0x80;
  ByteReader reader(bytes);
  Event event;
  event.seconds = static_cast<std::uint32_t>(reader.Number(4));
  event.type = reader.Byte();
  event.server_id = static_cast<std::uint32_t>(reader.Number(4));
  Require(reader.Number(4) == bytes.size(), "an event is not as long as it says");
  event.end_offset = static_cast<std::uint32_t>(reader.Number(4));
  const std::uint64_t flags = reader.Number(2);
  event.artificial = (flags & kArtificial) != 0;
  event.kind = kEventKinds[event.type];
  if (event.kind == EventKind::kUnknown && (flags & kIgnorable) != 0) {
    event.kind = EventKind::kIrrelevant;
  }
  event.body = reader.rest();
  // The server edits these as it sends them, and does not always mend the checksum.
  const bool edited = event.kind == EventKind::kFormat || event.kind == EventKind::kOutOfBand;
  if (checksum == Checksum::kNone || edited) return event;

  Require(event.body.size() >= kChecksumBytes, "an event has no checksum");
  event.body.remove_suffix(kChecksumBytes);
  const std::size_t covered = bytes.size() - kChecksumBytes;
  Require(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), covered) ==
              LittleEndian(bytes.substr(covered)),
          "an event fails its checksum");
  return event;
}

Checksum ChecksumAfter(const Event& format) {
  Require(format.body.size() > kChecksumBytes && LittleEndian(format.body.substr(0, 2)) == 4,
          "the log has an unknown format");
  const char algorithm = format.body[format.body.size() - kChecksumBytes - 1];
  Require(algorithm == 0 || algorithm == 1, "the log has an unknown kind of checksum");
  return algorithm == 1 ? Checksum::kCrc32 : Checksum::kNone;
}

Query ParseQuery(const Event& event, std::string& room) {
  ByteReader reader(event.body);
  reader.Take(8);  // Thread and duration.
  const std::uint8_t database_bytes = reader.Byte();
  reader.Take(2);                 // Error number.
  reader.Take(reader.Number(2));  // Session variables.
  const std::string_view database = reader.Take(database_bytes);
  reader.Take(1);
  return {database,
          event.type == kCompressedQueryType ? Inflate(reader.rest(), room) : reader.rest()};
}

Rows ParseRows(const Event& event, std::string& room) {
  std::uint8_t family = kRowsV1;
  for (const std::uint8_t first : {kRowsV2, kCompressedRowsV1, kCompressedRowsV2}) {
    if (event.type >= first) family = first;
  }
  Rows rows;
  rows.change = event.type == kPartialUpdateType ? RowChange::kPartialUpdate
                                                 : static_cast<RowChange>(event.type - family);
  rows.seconds = event.seconds;
  ByteReader reader(event.body);
  rows.table_id = reader.Number(kTableIdBytes);
  reader.Take(2);  // Flags.
  // The size of the extra data counts its own two bytes.
  if (family == kRowsV2 || family == kCompressedRowsV2) reader.Take(reader.Number(2) - 2);
  rows.column_count = reader.Packed();
  rows.before_columns = rows.after_columns = reader.Bitmap(rows.column_count);
  if (rows.change == RowChange::kUpdate || rows.change == RowChange::kPartialUpdate) {
    rows.after_columns = reader.Bitmap(rows.column_count);
  }
  rows.images = family >= kCompressedRowsV1 ? Inflate(reader.rest(), room) : reader.rest();
  return rows;
}

}  // namespace tap::binlog
