#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <vector>

#include "tap-mysql/binlog/router.h"
#include "tap-mysql/binlog/source.h"
#include "tap-mysql/read/round.h"

namespace tap::binlog {

struct LoadedTable {
  const Plan* plan = nullptr;
  LogBookmark bookmark;  // Located in the source's log, with `newest_rows` set.
};

// The failure of a pass that one table is to blame for.
class TableFailure : public singer::Error {
 public:
  TableFailure(std::string id, const singer::Error& error) : Error(error), id_(std::move(id)) {}
  [[nodiscard]] const std::string& id() const { return id_; }

 private:
  std::string id_;
};

// One pass over the log for all tables. It prints a STATE only between source transactions, and
// none from the first change that the log cannot tell until that table has been read again. So
// whatever ends a pass, the next one meets the same need.
//
// After an exception the caller must have the target drop all since the last STATE.
class Pass {
 public:
  // REQUIRES: there is a table, and nothing else writes to the output. The references must outlive
  // the pass.
  Pass(const Round& round, Source& source, const std::vector<LoadedTable>& tables);

  // Reads as far as the log went when it was called.
  void CatchUp();

  // Waits for changes until a stop is requested, a table is stale or was defined, or the server's
  // clock passes `until`.
  void Follow(singer::Time until);

  // Reads the stale tables again, and ends every read with one STATE.
  void Finish();

 private:
  using Clock = std::chrono::steady_clock;

  void ReadThrough(const Position& end);
  void ReadEvent(OpenLog& log);
  [[nodiscard]] bool MayCommit();
  void CommitIfDue();
  [[nodiscard]] Update Advance(Feed& feed, protocol::Outcome outcome);
  [[nodiscard]] Update ReadAgain(const Feed& feed, const Position& snapshot);
  void Commit(const std::vector<Update>& updates);
  void WriteOut();
  [[nodiscard]] bool SelectionMayHaveChanged();

  const Round& round_;
  Source& source_;
  ServerLexicon lexicon_;
  Charsets charsets_;
  std::deque<Feed> feeds_;
  Buffer out_;
  std::optional<Router> router_;

  LogPoint newest_rows_;
  LogPoint committed_point_;
  Clock::time_point committed_at_ = Clock::now();
  Clock::duration commit_interval_;
  bool has_uncommitted_rows_ = false;
  std::optional<Clock::time_point> stop_seen_at_;
};

}  // namespace tap::binlog
