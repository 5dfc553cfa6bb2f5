#pragma once

#include <optional>
#include <string>

#include "tap-mysql/binlog/decode/position.h"
#include "tap-mysql/sync/bookmark.h"

namespace tap::binlog {

struct LogBookmark {
  Bookmark load;      // The checkpoint, and how far an unfinished load has come.
  Position position;  // Every change before it is in the rows that were sent.
  // Rows that a SELECT sent may be as new as this. Until the log is read that far, replaying it may
  // take them back in time. Nothing if that is not known.
  std::optional<LogPoint> newest_rows;

  [[nodiscard]] bool IsLoading() const { return !load.resume_after.empty(); }
};

// Changes with the name, type or place of any column, since the log gives values by place.
[[nodiscard]] std::string LayoutOf(const Table& table);

// Ours, or that of a Python tap. Nothing if it has no position, or was made for another plan or
// layout. Throws SettingsError.
[[nodiscard]] std::optional<LogBookmark> ParseLogBookmark(const singer::Json& written,
                                                          const Plan& plan);

[[nodiscard]] Report ReportOf(const Plan& plan, Outcome outcome, const LogBookmark& bookmark);

}  // namespace tap::binlog
