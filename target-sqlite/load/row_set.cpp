#include "target-sqlite/load/row_set.h"

#include <fmt/core.h>

#include <algorithm>

namespace target {
namespace {

constexpr std::size_t kMaxRunsInMemory = 1 << 18;
// Stepping over this many rows costs about as much as a seek.
constexpr std::uint64_t kWorthSeeking = 16;

// Grows `run` by `next` if that begins inside it or right after it.
bool Absorb(RowSet::Run& run, RowSet::Run next) {
  if (next.first < run.first || (next.first > run.last && next.first - 1 != run.last)) return false;
  run.last = std::max(run.last, next.last);
  return true;
}

}  // namespace

void RowSet::Add(Run run) {
  if (!runs_.empty() && Absorb(runs_.back(), run)) return;
  if (runs_.size() == kMaxRunsInMemory) {
    Compact();
    if (runs_.size() > kMaxRunsInMemory / 2) Spill();
  }
  runs_.push_back(run);
}

void RowSet::ForEachRun(const std::function<void(Run)>& visit) {
  Compact();
  if (spilled_ == nullptr) {
    std::ranges::for_each(runs_, visit);
    return;
  }
  Spill();
  std::optional<Run> current;
  for (Cursor rows = spilled_->Prepare("SELECT * FROM runs ORDER BY 1").Query(); rows.Next();) {
    const Run next = {rows.Integer(0), rows.Integer(1)};
    if (current && Absorb(*current, next)) continue;
    if (current) visit(*current);
    current = next;
  }
  if (current) visit(*current);
}

std::int64_t RowSet::Count() {
  std::uint64_t count = 0;
  ForEachRun([&](Run run) {
    count += static_cast<std::uint64_t>(run.last) - static_cast<std::uint64_t>(run.first) + 1;
  });
  return static_cast<std::int64_t>(count);
}

void RowSet::Compact() {
  if (!std::ranges::is_sorted(runs_, {}, &Run::first)) std::ranges::sort(runs_, {}, &Run::first);
  std::size_t kept = 0;
  for (const Run run : runs_) {
    if (kept == 0 || !Absorb(runs_[kept - 1], run)) runs_[kept++] = run;
  }
  runs_.resize(kept);
}

void RowSet::Spill() {
  if (spilled_ == nullptr) {
    spilled_ = std::make_unique<Database>("", Access::kScratch);
    spilled_->Execute("CREATE TABLE runs (first, last)");
  }
  const Statement& insert = spilled_->Cached("INSERT INTO runs VALUES (?, ?)");
  for (const Run run : runs_) insert.Run({run.first, run.last});
  runs_.clear();
}

RowSet UnseenRows(Database& db, const Layout& layout, RowSet& seen, const std::string& condition) {
  // A marked row is passed over here and not in the query, which would then scan ahead.
  const Statement scan =
      db.Prepare(fmt::format("SELECT t.{0}, {1} FROM {2} WHERE t.{0} >= ? ORDER BY 1", layout.rowid,
                             layout.Live() + " AND " + condition, layout.Stored()));
  std::optional<Cursor> cursor;
  std::optional<std::int64_t> rowid;
  const auto step = [&] {
    rowid = cursor->Next() ? std::optional(cursor->Integer(0)) : std::nullopt;
  };
  const auto seek = [&](std::int64_t from) {
    cursor.reset();
    cursor.emplace(scan.Query({from}));
    step();
  };
  RowSet unseen;
  const auto collect = [&] {
    if (cursor->Integer(1) != 0) unseen.Add(*rowid);
    step();
  };
  seek(INT64_MIN);
  seen.ForEachRun([&](RowSet::Run run) {
    while (rowid && *rowid < run.first) collect();
    if (rowid &&
        *rowid<run.last&& static_cast<std::uint64_t>(run.last) - static_cast<std::uint64_t>(*rowid)>
            kWorthSeeking) {
      seek(run.last);
    }
    while (rowid && *rowid <= run.last) step();
  });
  while (rowid) collect();
  return unseen;
}

}  // namespace target
