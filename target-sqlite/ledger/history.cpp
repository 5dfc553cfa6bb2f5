#include "target-sqlite/ledger/history.h"

#include "common/log.h"
#include "common/text.h"

namespace target {
namespace {

constexpr std::int64_t kRunsKept = 1000;
constexpr std::int64_t kTableRunsKept = 50'000;
constexpr std::int64_t kTablesInSummary = 40;

std::int64_t MillisecondsSince(singer::Time start) {
  return std::chrono::round<std::chrono::milliseconds>(singer::Now() - start).count();
}

std::string Tables(std::int64_t count) {
  return singer::Counted(static_cast<std::uint64_t>(count), "table");
}

std::string DescribeChanges(const Counts& counts) {
  std::vector<std::string> parts;
  for (const auto& [count, word] :
       {std::pair(counts.inserted, "inserted"), std::pair(counts.updated, "updated"),
        std::pair(counts.deleted, "deleted"), std::pair(counts.unchanged, "unchanged")}) {
    if (count == 0) continue;
    parts.push_back(singer::WithCommas(static_cast<std::uint64_t>(count)) + " " + word);
  }
  return singer::Join(parts, ", ");
}

}  // namespace

void History::Enter() {
  const std::string started = singer::FormatTime(started_);
  if (db_.Cached("UPDATE _singer_runs SET seconds = ? / 1000.0 "
                 "WHERE run = ? AND state_id = ? AND started_at = ?")
          .Run({MillisecondsSince(started_), run_, state_id_, started}) == 1) {
    return;
  }
  // This run holds the state id's lock, so any other that seems to be running was killed.
  db_.Cached(
         "UPDATE _singer_runs SET outcome = 'killed' WHERE outcome = 'running' AND state_id = ?")
      .Run({state_id_});
  run_ =
      db_.Cached("INSERT INTO _singer_runs VALUES (NULL, ?, ?, 0, 'running', NULL) RETURNING run")
          .Integer({state_id_, started})
          .value();
}

std::optional<std::string> History::Stamp() const {
  return db_.Cached("SELECT started_at || seconds FROM _singer_runs WHERE run = ?").Text({run_});
}

void History::Add(const TableEvent& event) {
  const Counts& counts = event.counts;
  db_.Cached(
         "INSERT INTO _singer_table_runs "
         "VALUES (?1, ?2, ?3, ?4, ?5 / 1000.0, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) "
         "ON CONFLICT DO UPDATE SET table_name = coalesce(?3, table_name), outcome = ?6, "
         "seconds = round((julianday(?4) - julianday(started_at)) * 86400 + ?5 / 1000.0, 3), "
         "received = received + ?7, inserted = inserted + ?8, updated = updated + ?9, "
         "unchanged = unchanged + ?10, deleted = deleted + ?11, "
         "highest_key = coalesce(?12, highest_key), message = ?13")
      .Run({run_, event.stream, event.table, singer::FormatTime(event.started),
            MillisecondsSince(event.started), event.outcome, counts.received, counts.inserted,
            counts.updated, counts.unchanged, counts.deleted, event.highest_key, event.message});
}

std::int64_t History::Deleted(const std::string& stream) const {
  return db_.Cached("SELECT deleted FROM _singer_table_runs WHERE run = ? AND stream = ?")
      .Integer({run_, stream})
      .value_or(0);
}

void History::Close(const std::string& outcome, const std::optional<std::string>& message) {
  db_.Cached("UPDATE _singer_runs SET seconds = ? / 1000.0, outcome = ?, message = ? WHERE run = ?")
      .Run({MillisecondsSince(started_), outcome, message, run_});
  db_.Cached("DELETE FROM _singer_runs WHERE run <= ? AND outcome != 'running'")
      .Run({run_ - kRunsKept});
  db_.Cached("DELETE FROM _singer_table_runs WHERE run <= ?").Run({run_ - kRunsKept});
  db_.Cached(
         "DELETE FROM _singer_table_runs "
         "WHERE rowid <= (SELECT max(rowid) FROM _singer_table_runs) - ? AND +run != ?")
      .Run({kTableRunsKept, run_});
}

void History::LogSummary() const {
  std::int64_t changed = 0;
  std::map<std::string, std::int64_t> idle;  // By outcome.
  Counts rest;
  Cursor rows = db_.Cached(
                       "SELECT table_name, inserted, updated, unchanged, deleted, outcome "
                       "FROM _singer_table_runs WHERE run = ? ORDER BY rowid")
                    .Query({run_});
  while (rows.Next()) {
    const Counts counts = {0, rows.Integer(1), rows.Integer(2), rows.Integer(3), rows.Integer(4)};
    if (counts.inserted + counts.updated + counts.deleted == 0) {
      ++idle[rows.Text(5)];
    } else if (++changed <= kTablesInSummary) {
      singer::LogInfo("{}: {}", rows.Text(0), DescribeChanges(counts));
    } else {
      rest = {0, rest.inserted + counts.inserted, rest.updated + counts.updated,
              rest.unchanged + counts.unchanged, rest.deleted + counts.deleted};
    }
  }
  if (changed > kTablesInSummary) {
    singer::LogInfo("{} more: {}", Tables(changed - kTablesInSummary), DescribeChanges(rest));
  }
  const auto tally = [&](const char* words, const char* outcome) {
    return idle[outcome] == 0 ? "" : words + Tables(idle[outcome]) + ".";
  };
  const std::int64_t unchanged = idle["done"] + idle["partial"] + idle["incomplete"];
  singer::LogInfo("{} changed and {} unchanged, in {}.{}{}", Tables(changed),
                  singer::WithCommas(static_cast<std::uint64_t>(unchanged)),
                  singer::FormatDuration(singer::Now() - started_),
                  tally(" Not yet due: ", "skipped"), tally(" Gone from the source: ", "gone"));
}

}  // namespace target
