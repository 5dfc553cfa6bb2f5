#pragma once

#include <functional>

#include "common/log.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/output/output.h"
#include "tap-mysql/output/progress.h"

namespace tap {

// What the reads of one round share.
struct Round {
  const Settings& settings;
  const BookmarkStore& bookmarks;
  Output& output;
  Progress& progress;
  singer::Time started_at;  // By the server's clock.

  [[nodiscard]] Hints hints() const { return settings.delivery.hints; }
};

// `why` follows "because".
inline void LogRereading(const Plan& plan, std::string_view why) {
  singer::LogInfo("{}: reading the table again, because {}.", plan.id, why);
}

inline constexpr const char* kPlanHasChanged = "its columns, keys or settings have changed";
inline constexpr const char* kRefreshIsDue = "full_refresh_every has passed";

// One attempt to bring one table up to date. It is prepared outside any snapshot, since it may have
// to look for open transactions first. The round and the plan must outlive it.
struct PreparedRead {
  bool needs_snapshot = false;  // It has several statements, which must see the same rows.
  std::function<void(Connection&, Channel&)> send;
};

}  // namespace tap
