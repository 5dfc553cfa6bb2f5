#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json_fwd.h"
#include "tap-mysql/catalog/key_value.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/output/output.h"
#include "tap-mysql/sync/digest.h"

namespace tap {

// How far a table is read. docs/state.md describes the written form.
struct Bookmark {
  std::optional<Checkpoint> checkpoint;  // Nothing in another tap's bookmark.
  std::optional<singer::Time> synced_at;
  std::vector<std::string> resume_after;  // The last primary key that an unfinished load sent.

  KeyValue value;  // The largest key seen. Nothing if no row had one.
  KeyValue floor;  // No row can still commit below it. Nothing if one can, anywhere.
  KeyValue start;  // What start_date meant at the first load.
  // A key, and when it was seen. Once the look-back has passed, the floor may rise to it.
  KeyValue mark;
  std::optional<singer::Time> mark_time;
  std::optional<singer::Duration> lookback;

  // Rows that are sent again only if these change. Nothing if unknown.
  std::optional<Digest> window;    // Keys in [floor, value).
  std::optional<Digest> boundary;  // Keys equal to value.
  std::optional<Digest> unkeyed;   // NULL and the zero date.

  // The oldest rows of a table whose key is an id. They show when it was emptied and refilled.
  KeyValue first_key;
  std::optional<Digest> first_rows;
};

// Nothing if the table must be read whole: there is no bookmark, or it was made for another plan.
// Throws SettingsError for a value that is not one of its key.
[[nodiscard]] std::optional<Bookmark> ParseBookmark(const singer::Json& written, const Plan& plan);

// The number after `previous`.
[[nodiscard]] std::int64_t NextCheckpoint(const std::optional<Checkpoint>& previous);

// A report that saves `bookmark`. Every member is written, since Meltano may merge states.
[[nodiscard]] Report ReportOf(const Plan& plan, Outcome outcome, const Bookmark& bookmark);

// Whether `every` has passed since the table's last sync.
[[nodiscard]] bool IsDue(const Plan& plan, const singer::Json& written, singer::Time now);

}  // namespace tap
