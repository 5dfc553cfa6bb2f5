#include "tap-mysql/binlog/decode/log_reader.h"

#include <fmt/core.h>

#include <algorithm>

namespace tap::binlog {

void LogReader::Read(std::string_view bytes) {
  const Event event = ParseEvent(bytes, checksum_);
  if (event.kind == EventKind::kOutOfBand) return;
  if (event.kind == EventKind::kFormat) ReadFormat(event);
  Advance(event, bytes.size());
  if (event.kind != EventKind::kPayload) {
    Dispatch(event);
    return;
  }
  payloads_.ForEachEvent(
      event.body, [this](std::string_view inner) { Dispatch(ParseEvent(inner, Checksum::kNone)); });
}

// A header holds only 32 bits of the offset, later MariaDB leaves it zero inside a transaction, and
// the server does not send every event.
void LogReader::Advance(const Event& event, std::size_t size) {
  if (event.artificial || event.kind == EventKind::kRotate) return;
  if (event.kind == EventKind::kFormat && event.end_offset == 0) return;
  std::uint64_t& offset = position_.point.offset;
  offset += size;
  if (event.end_offset == 0) return;
  const auto drift =
      static_cast<std::int32_t>(event.end_offset - static_cast<std::uint32_t>(offset));
  const bool wrapped = offset > UINT32_MAX;
  offset = wrapped ? offset + static_cast<std::uint64_t>(drift) : event.end_offset;
}

// The position moves to a file only here, so that it always knows when its file was begun.
void LogReader::ReadFormat(const Event& event) {
  checksum_ = ChecksumAfter(event);
  if (next_file_) position_.point = *next_file_;
  next_file_.reset();
  position_.file_begun = event.seconds;
}

void LogReader::Dispatch(const Event& event) {
  ByteReader body(event.body);
  switch (event.kind) {
    case EventKind::kRotate: {
      const std::uint64_t offset = body.Number(8);
      next_file_ = {std::string(body.rest()), offset};
      break;
    }
    case EventKind::kMysqlGtid:
    case EventKind::kOtherMysqlGtid:
    case EventKind::kMariadbGtid:
      ReadGtid(event);
      break;
    case EventKind::kQuery:
      ReadQuery(event);
      break;
    case EventKind::kLoadData:
      listener_.OnStatement({Statement::Kind::kWrite});
      if (group_ == Group::kOneStatement) EndGroup();
      break;
    case EventKind::kTableMap:
      ReadTableMap(event);
      break;
    case EventKind::kRows:
      ReadRows(event);
      break;
    case EventKind::kCommit:
      EndGroup();
      break;
    case EventKind::kXaPrepare:
      EndGroup(/*one phase*/ body.Byte() != 0 ? "" : xid_);
      break;
    case EventKind::kIncident:
      listener_.OnGap("the server reports that it could not log a change");
      if (group_ == Group::kOneStatement) EndGroup();
      break;
    case EventKind::kUnknown:
    case EventKind::kPayload:
      throw BadEvent(fmt::format("an event has the unknown type {}", event.type));
    default:
      break;
  }
}

void LogReader::ReadGtid(const Event& event) {
  constexpr std::uint8_t kStandalone = 1;
  constexpr std::uint8_t kPreparedXa = 0x40;
  if (InTransaction()) {
    listener_.OnRollback();  // A crash has cut the last one short.
    EndGroup();
  }
  ByteReader body(event.body);
  group_ = Group::kOneStatement;
  if (event.kind == EventKind::kMysqlGtid) {
    body.Byte();
    const std::string_view uuid = body.Take(16);
    const std::uint64_t number = body.Number(8);
    Require(number <= INT64_MAX, "a transaction has an impossible number");
    position_.gtids.AddMysql(uuid, number);
  } else if (event.kind == EventKind::kMariadbGtid) {
    const std::uint64_t sequence = body.Number(8);
    position_.gtids.AddMariadb(body.Number(4), event.server_id, sequence);
    const std::uint8_t flags = body.Byte();
    if ((flags & kStandalone) == 0) group_ = Group::kTransaction;
    if ((flags & kPreparedXa) != 0) group_ = Group::kXa;
  }
}

void LogReader::ReadQuery(const Event& event) {
  using enum Statement::Kind;
  const Statement statement = ClassifyStatement(ParseQuery(event, room_));
  if (statement.kind == kBegin || statement.kind == kXaStart) {
    group_ = statement.kind == kBegin ? Group::kTransaction : Group::kXa;
    return;
  }
  if (statement.kind == kXaEnd) xid_ = statement.xid;
  if (statement.kind == kRollback || statement.kind == kRollbackToSavepoint) listener_.OnRollback();
  listener_.OnStatement(statement);
  if (group_ <= Group::kOneStatement || statement.kind == kCommit || statement.kind == kRollback ||
      statement.kind == kXaCommit || statement.kind == kXaRollback) {
    EndGroup();
  }
}

void LogReader::ReadTableMap(const Event& event) {
  if (group_ <= Group::kOneStatement) group_ = Group::kTransaction;
  KnownMap& known = maps_[ByteReader(event.body).Number(6)];
  if (known.bytes != event.body) {
    known = {std::string(event.body), ParseTableMap(event.body), ++maps_parsed_};
  }
}

void LogReader::ReadRows(const Event& event) {
  const Rows rows = ParseRows(event, room_);
  if (rows.images.empty() && rows.column_count == 0) return;  // It only ends a statement.
  const auto found = maps_.find(rows.table_id);
  if (found == maps_.end()) {
    listener_.OnGap("the bookmark lies in the middle of a statement");
    return;
  }
  const KnownMap& known = found->second;
  Require(known.map.columns.empty() || known.map.columns.size() == rows.column_count,
          "rows do not fit their table map");
  listener_.OnRows(known.map, known.number, rows,
                   group_ == Group::kXa ? Certainty::kProvisional : Certainty::kCommitted);
}

void LogReader::EndGroup(const std::string& prepared_xid) {
  // A table gets a new id whenever the server opens it anew.
  constexpr std::size_t kMostMapsKept = 4096;
  listener_.OnTransactionEnd(prepared_xid);
  group_ = Group::kNone;
  if (maps_.size() > kMostMapsKept) maps_.clear();
}

}  // namespace tap::binlog
