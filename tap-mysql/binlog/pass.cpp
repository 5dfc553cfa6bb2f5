#include "tap-mysql/binlog/pass.h"

#include <algorithm>

#include "common/io.h"
#include "common/log.h"
#include "common/signals.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/encode/messages.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/read/scan.h"

namespace tap::binlog {
namespace {

using protocol::Outcome;
using std::chrono::milliseconds;

constexpr std::size_t kWriteBytes = 128 << 10;
// A STATE holds every table's bookmark, so many tables get fewer.
constexpr milliseconds kShortestCommitInterval(50);
constexpr std::chrono::microseconds kCommitIntervalPerTable(500);
// For a STATE that only moves the position past other tables' changes.
constexpr std::chrono::seconds kIdleCommitInterval(10);
// Gathers the changes of a table that must be read again after each.
constexpr milliseconds kShortestFollow(250);
// How long after a signal a transaction may take to end.
constexpr std::chrono::seconds kStopGrace(1);

}  // namespace

Pass::Pass(const Round& round, Source& source, const std::vector<LoadedTable>& tables)
    : round_(round),
      source_(source),
      lexicon_(source.connection()),
      charsets_(lexicon_),
      commit_interval_(std::max<Clock::duration>(kShortestCommitInterval,
                                                 kCommitIntervalPerTable * tables.size())) {
  TableSet described;
  const Position* start = &tables.front().bookmark.position;
  for (const auto& [plan, bookmark] : tables) {
    feeds_.emplace_back(*plan, bookmark, round.hints(), charsets_);
    described[{plan->table->database, plan->table->name}] = plan->table;
    if (bookmark.position.point < start->point) start = &bookmark.position;
    newest_rows_ = std::max(newest_rows_, bookmark.newest_rows.value());
    out_.Append(SchemaMessage(*plan, {.tombstones = true, .continues_from = bookmark.checkpoint},
                              round.hints()));
  }
  AddAncestors(source.connection(), described);
  const std::set<const Table*> veiled = FindVeiled(source.connection(), described);
  committed_point_ = start->point;
  router_.emplace(feeds_, std::move(described), veiled,
                  source.folds_names() ? NameCase::kFolded : NameCase::kExact, *start, out_,
                  [this] {
                    has_uncommitted_rows_ = true;
                    if (out_.size() >= kWriteBytes) WriteOut();
                  });
}

void Pass::CatchUp() { ReadThrough(source_.SettledEnd()); }

void Pass::ReadThrough(const Position& end) {
  LogReader& reader = router_->reader();
  if (reader.position().point < end.point) {
    const std::unique_ptr<OpenLog> log = source_.Open(reader.position().point, AtLogEnd::kStop);
    reader.Restart();
    while (reader.position().point < end.point || reader.InTransaction()) {
      ReadEvent(*log);
      CommitIfDue();
      if (stop_seen_at_ && MayCommit()) throw singer::Interrupted();
    }
  }
  reader.AddGtids(end.gtids);
}

void Pass::Follow(singer::Time until) {
  LogReader& reader = router_->reader();
  const Clock::time_point earliest_end = Clock::now() + kShortestFollow;
  const std::unique_ptr<OpenLog> log = source_.Open(reader.position().point, AtLogEnd::kWait);
  reader.Restart();
  has_uncommitted_rows_ = true;  // The first STATE shows that the copy is current.
  for (bool replan = false;;) {
    ReadEvent(*log);
    if (reader.InTransaction()) continue;
    CommitIfDue();
    if (!has_uncommitted_rows_) singer::RequireStdoutReader();
    replan = replan || SelectionMayHaveChanged();
    if (stop_seen_at_ ||
        ((replan || router_->AnyIsStale() || source_.connection().Now() >= until) &&
         Clock::now() >= earliest_end)) {
      return;
    }
  }
}

void Pass::ReadEvent(OpenLog& log) {
  if (singer::StopRequested()) {
    if (!stop_seen_at_) stop_seen_at_ = Clock::now();
    if (Clock::now() - *stop_seen_at_ > kStopGrace) throw singer::Interrupted();
  }
  try {
    router_->reader().Read(log.Expect());
  } catch (const BadEvent& error) {
    throw singer::Error(fmt::format(
        "Cannot read the binlog near {}: {}. Upgrade tap-mysql if the server is newer, or run "
        "once with --full-refresh to start from the log's end.",
        router_->reader().position().point.Text(), error.what()));
  }
}

bool Pass::SelectionMayHaveChanged() {
  const std::string& database = round_.settings.endpoint.database;
  return std::ranges::any_of(router_->TakeDefinitions(), [&](const TableName& name) {
    return database.empty() || std::ranges::any_of(feeds_, [&](const Feed& feed) {
             return name.MayBe(feed.plan().table->database, name.table);
           });
  });
}

bool Pass::MayCommit() {
  const LogReader& reader = router_->reader();
  return !reader.InTransaction() && !router_->AnyIsStale() &&
         reader.position().point >= newest_rows_;
}

void Pass::CommitIfDue() {
  if (!MayCommit()) return;
  const Clock::duration waited = Clock::now() - committed_at_;
  const bool due =
      has_uncommitted_rows_
          ? waited >= commit_interval_
          : waited >= kIdleCommitInterval && router_->reader().position().point != committed_point_;
  if (!due) return;
  std::vector<Update> updates;
  for (Feed& feed : feeds_) updates.push_back(Advance(feed, Outcome::kPartial));
  Commit(updates);
}

Update Pass::Advance(Feed& feed, Outcome outcome) {
  LogBookmark& bookmark = feed.bookmark();
  const Position& reached = router_->reader().position();
  if (bookmark.position.point <= reached.point) bookmark.position = reached;
  bookmark.Advance();
  if (outcome == Outcome::kDone) bookmark.synced_at = round_.started_at;
  const std::uint64_t count = feed.TakeCount();
  if (count > 0) round_.progress.Advance(feed.plan().stream, count, count, 0);
  return UpdateOf(feed.plan(), outcome, bookmark);
}

void Pass::Finish() {
  for (Feed& feed : feeds_) {
    const std::vector<Field>& fields = feed.plan().fields;
    const auto restless = std::ranges::find_if(
        fields, [](const Field& field) { return field.column->changes_unwritten; });
    if (restless == fields.end() || singer::StopRequested()) continue;
    router_->MarkStale(feed,
                       fmt::format("the column {} changes by itself", restless->column->name));
  }
  Position snapshot;
  if (router_->AnyIsStale()) {
    singer::ThrowIfStopRequested();
    // The other tables go as far as the snapshot, so that the copy shows one moment.
    snapshot = source_.BeginSnapshot();
    ReadThrough(snapshot);
    WriteOut();
  }
  std::vector<Update> updates;
  for (Feed& feed : feeds_) {
    updates.push_back(feed.IsStale() ? ReadAgain(feed, snapshot) : Advance(feed, Outcome::kDone));
  }
  Commit(updates);
}

Update Pass::ReadAgain(const Feed& feed, const Position& snapshot) {
  const std::string& id = feed.plan().id;
  LogRereading(feed.plan(), feed.why_stale());
  Connection& connection = source_.connection();
  try {
    Plan plan = Replan(connection, round_.settings, feed.plan());
    LogBookmark bookmark = {{feed.bookmark().checkpoint, round_.started_at, {}}, snapshot, {}};
    bookmark.refreshed_at = round_.started_at;
    Channel channel(round_.output);
    Read read(round_, channel, plan, kWholeTable, bookmark.Advance());
    Scan(connection, TableSql(plan), read, bookmark, {.in_open_snapshot = true});
    read.Close();
    channel.Flush();
    bookmark.newest_rows = LogEnd(connection);
    return UpdateOf(plan, Outcome::kDone, bookmark);
  } catch (const ServerError& error) {
    if (error.IsConnectionLost() || error.IsSchemaChange()) throw;
    throw TableFailure(id, error);
  } catch (const singer::SettingsError& error) {
    throw TableFailure(id, error);
  }
}

void Pass::Commit(const std::vector<Update>& updates) {
  WriteOut();
  for (const Update& update : updates) round_.output.Add(update);
  round_.output.PrintState();
  committed_point_ = router_->reader().position().point;
  committed_at_ = Clock::now();
  has_uncommitted_rows_ = false;
}

void Pass::WriteOut() {
  round_.output.Write(out_.view());
  out_.Truncate(0);
}

}  // namespace tap::binlog
