#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "tap-mysql/binlog/decode/compression.h"
#include "tap-mysql/binlog/decode/event.h"
#include "tap-mysql/binlog/decode/position.h"
#include "tap-mysql/binlog/decode/statement.h"
#include "tap-mysql/binlog/decode/table_map.h"

namespace tap::binlog {

// Rows of an XA transaction are logged before it is known whether they count.
enum class Certainty { kCommitted, kProvisional };

// Hears what the log says. By itself it ignores all.
class LogListener {
 public:
  virtual ~LogListener() = default;

  // `map_number` changes whenever a table's map may have.
  virtual void OnRows(const TableMap& /*map*/, std::uint64_t /*map_number*/, const Rows& /*rows*/,
                      Certainty /*certainty*/) {}
  virtual void OnStatement(const Statement& /*statement*/) {}

  // Changes to any table may be missing here.
  virtual void OnGap(std::string_view /*why*/) {}

  // Some of the open transaction's rows do not count after all.
  virtual void OnRollback() {}

  // `prepared_xid` names an XA transaction whose outcome comes later. Otherwise it is empty.
  virtual void OnTransactionEnd(const std::string& /*prepared_xid*/) {}
};

// Follows the events of a dump: where they stand in the log, and where transactions begin and end.
class LogReader {
 public:
  LogReader(Position start, LogListener& listener)
      : position_(std::move(start)), listener_(listener) {}

  // For when the next event is the first of another dump.
  void Restart() { checksum_ = Checksum::kNone; }

  // Throws BadEvent.
  void Read(std::string_view bytes);

  // The end of the event that is being read, or was read last.
  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] bool InTransaction() const { return group_ != Group::kNone; }

  // REQUIRES: they lie before the position.
  void AddGtids(const GtidSet& gtids) { position_.gtids.Merge(gtids); }

 private:
  enum class Group { kNone, kOneStatement, kTransaction, kXa };

  struct KnownMap {
    std::string bytes;
    TableMap map;
    std::uint64_t number = 0;
  };

  void Advance(const Event& event, std::size_t size);
  void Dispatch(const Event& event);
  void ReadFormat(const Event& event);
  void ReadGtid(const Event& event);
  void ReadQuery(const Event& event);
  void ReadTableMap(const Event& event);
  void ReadRows(const Event& event);
  void EndGroup(const std::string& prepared_xid = {});

  Position position_;
  LogListener& listener_;
  std::optional<LogPoint> next_file_;
  Checksum checksum_ = Checksum::kNone;
  Group group_ = Group::kNone;
  std::string xid_;
  std::unordered_map<std::uint64_t, KnownMap> maps_;
  std::uint64_t maps_parsed_ = 0;
  PayloadReader payloads_;
  std::string room_;
};

}  // namespace tap::binlog
