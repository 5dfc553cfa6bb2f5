#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tap-mysql/binlog/decode/event.h"
#include "tap-mysql/binlog/decode/row_decoder.h"
#include "tap-mysql/encode/messages.h"
#include "tap-mysql/state/bookmark.h"

namespace tap::binlog {

// One table's share of a pass over the log: its changes as RECORDs, until one cannot be told.
class Feed {
 public:
  // The plan and the charsets must outlive it.
  Feed(const Plan& plan, LogBookmark bookmark, Hints hints, Charsets& charsets);

  // Appends a RECORD for each change, or becomes stale. Throws BadEvent.
  void Send(const TableMap& map, std::uint64_t map_number, const Rows& rows, Buffer& out);

  // The table must be read again. The first reason stays.
  void MarkStale(std::string_view why);
  [[nodiscard]] bool IsStale() const { return !why_stale_.empty(); }
  [[nodiscard]] const std::string& why_stale() const { return why_stale_; }

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] LogBookmark& bookmark() { return bookmark_; }
  [[nodiscard]] const LogBookmark& bookmark() const { return bookmark_; }

  // The RECORDs since the last call.
  [[nodiscard]] std::uint64_t TakeCount() { return std::exchange(count_, 0); }

 private:
  [[nodiscard]] const char* WhyUnreadable(const TableMap& map, std::uint64_t map_number,
                                          const Rows& rows);
  [[nodiscard]] const char* SendChange(const TableMap& map, const Rows& rows, ByteReader& images,
                                       Buffer& out);

  const Plan& plan_;
  LogBookmark bookmark_;
  RecordEncoder encoder_;
  RowDecoder decoder_;
  std::vector<std::size_t> key_places_;
  const char* why_never_readable_;
  bool key_is_primary_;
  std::uint64_t checked_map_ = 0;
  Image before_;
  Image after_;
  std::string why_stale_;
  std::uint64_t count_ = 0;
};

}  // namespace tap::binlog
