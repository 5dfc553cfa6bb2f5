#include "tap-mysql/run/methods.h"

#include "tap-mysql/binlog/source.h"
#include "tap-mysql/compare/full_table.h"
#include "tap-mysql/incremental/incremental.h"
#include "tap-mysql/read/key_list.h"
#include "tap-mysql/read/scan.h"

namespace tap {
namespace {

using protocol::Covers;
using protocol::Outcome;

void SendLoadForLog(const Round& round, const Plan& plan, LogBookmark bookmark,
                    Connection& connection, Channel& channel) {
  const bool resumes = bookmark.IsLoading();
  ScanOptions options = {resumes, [&] { return UpdateOf(plan, Outcome::kPartial, bookmark); }};
  // Without hints only a version removes an earlier copy's rows, and it must arrive in one piece.
  std::optional<std::int64_t> version;
  if (!resumes && round.hints() == Hints::kOff && round.bookmarks.Has(plan.id)) {
    version = bookmark.Advance();
    options.pause = {};
  }
  const protocol::ReadHints rest = {.covers = Covers::kRange,
                                    .continues_from = bookmark.checkpoint};
  Read read(round, channel, plan, resumes ? rest : kWholeTable, version);
  Scan(connection, TableSql(plan), read, bookmark, options);
  // Rows that were inserted among those already sent are still to come from the log.
  if (resumes) SendKeyList(connection, Extent::kBounded, read);
  bookmark.newest_rows = binlog::LogEnd(connection);
  read.Finish(UpdateOf(plan, Outcome::kDone, bookmark));
}

PreparedRead PrepareLoadForLog(const Round& round, const Plan& plan,
                               const binlog::Position& start) {
  const LogBookmark saved = round.bookmarks.Find<LogBookmark>(plan).value_or(LogBookmark());
  LogBookmark bookmark = {{}, start, {}};
  bookmark.refreshed_at = round.started_at;
  if (saved.checkpoint) bookmark.checkpoint = {saved.checkpoint->number};
  if (saved.IsLoading() && saved.position.point == start.point &&
      saved.position.server == start.server && saved.position.file_begun == start.file_begun) {
    static_cast<Bookmark&>(bookmark) = saved;
  }
  return {bookmark.IsLoading(),
          std::bind_front(SendLoadForLog, std::cref(round), std::cref(plan), bookmark)};
}

}  // namespace

PreparedRead Prepare(const Round& round, const Plan& plan, Connection& connection,
                     const binlog::Position* log_start) {
  if (plan.method == Method::kLogBased) return PrepareLoadForLog(round, plan, *log_start);
  if (plan.method == Method::kFullTable) return PrepareFullTable(round, plan, connection);
  if (plan.end || plan.bookmark == BookmarkMode::kNone) {
    return PrepareRange(round, plan, connection);
  }
  return PrepareIncremental(round, plan, connection);
}

}  // namespace tap
