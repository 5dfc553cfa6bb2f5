#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/json.h"
#include "common/protocol/hints.h"
#include "tap-mysql/binlog/decode/position.h"
#include "tap-mysql/catalog/key_value.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/state/checksum.h"

// How far a table is read, in one kind for each method. docs/state.md describes the written form.
namespace tap {

// That of FULL_TABLE, and the part that the others share.
struct Bookmark {
  std::optional<protocol::Checkpoint> checkpoint;  // Nothing in another tap's bookmark.
  std::optional<singer::Time> synced_at;
  std::vector<std::string> resume_after;          // The last key that an unfinished load sent.
  std::optional<singer::Time> refreshed_at = {};  // When the last whole read began.

  [[nodiscard]] bool IsLoading() const { return !resume_after.empty(); }

  // Gives it the next checkpoint, inside the load if there is one, and returns the number.
  std::int64_t Advance();
};

// INCREMENTAL. Its values are those of the replication key.
struct IncrementalBookmark : Bookmark {
  KeyValue value;  // The largest seen. Nothing if no row had one.
  KeyValue floor;  // No row can still commit below it. Nothing if one can, anywhere.
  KeyValue start;  // What start_date meant at the first load.

  // A value, and when it was seen. Once the look-back has passed, the floor may rise to it.
  KeyValue next_floor;
  std::optional<singer::Time> next_floor_seen;
  std::optional<singer::Duration> lookback;

  // Rows that are sent again only if these change. Nothing if unknown.
  std::optional<Checksum> window;    // Those in [floor, value).
  std::optional<Checksum> boundary;  // Those equal to value.
  std::optional<Checksum> unkeyed;   // NULL and the zero date.

  // The oldest rows of a table that is read by id. They show when it was emptied and refilled.
  KeyValue first_key;
  std::optional<Checksum> oldest_rows;

  // These show when the source has gone back in time.
  struct NotedRow {
    std::string value;
    std::vector<std::string> key;
  };
  std::vector<NotedRow> newest;
  std::string created;  // The table's, like the next.
  std::size_t indexes = 0;
};

// LOG_BASED.
struct LogBookmark : Bookmark {
  binlog::Position position;  // Every change before it is in the rows that were sent.
  // Rows that a SELECT sent may be as new as this. Until the log is read that far, replaying it may
  // take them back in time. Nothing if that is not known.
  std::optional<binlog::LogPoint> newest_rows;
};

// The digests of a table as the copy keeps them: lines that need no escaping in JSON, of which the
// first is a tag for the rest. They are no part of a bookmark.
using DigestText = std::vector<std::string>;

// A read's report, with the written form of the bookmark that it has reached. They go together into
// the next STATE. A null leaves the bookmark as it is.
struct Update {
  protocol::Report report;
  singer::Json bookmark = {};
  // Of the rows that the copy now holds, and the placement of those that the read has sent.
  std::shared_ptr<const DigestText> digests = {};
  std::uint64_t placement = 0;
  bool copy_has_digests = false;  // These very ones, so they need not be sent.
};

// Every member is written, since Meltano may merge states.
[[nodiscard]] Update UpdateOf(const Plan& plan, protocol::Outcome outcome,
                              const Bookmark& bookmark);
[[nodiscard]] Update UpdateOf(const Plan& plan, protocol::Outcome outcome,
                              const IncrementalBookmark& bookmark);
[[nodiscard]] Update UpdateOf(const Plan& plan, protocol::Outcome outcome,
                              const LogBookmark& bookmark);

// Each takes ours or another tap's. False if the table must be read whole: there is no bookmark, or
// it was made for another plan. Throws SettingsError for a value that cannot be right.
[[nodiscard]] bool ParseBookmark(const singer::Json& written, const Plan& plan, Bookmark& bookmark);
[[nodiscard]] bool ParseBookmark(const singer::Json& written, const Plan& plan,
                                 IncrementalBookmark& bookmark);
[[nodiscard]] bool ParseBookmark(const singer::Json& written, const Plan& plan,
                                 LogBookmark& bookmark);

}  // namespace tap
