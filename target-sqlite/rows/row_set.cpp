#include "target-sqlite/rows/row_set.h"

#include <fmt/core.h>

#include <algorithm>

namespace target {
namespace {

constexpr std::size_t kMaxSpansInMemory = 1 << 18;
// Stepping over this many rows costs about as much as a seek.
constexpr std::uint64_t kWorthSeeking = 16;

// Grows `span` by `next` if that begins inside it or right after it.
bool Absorb(RowSet::Span& span, RowSet::Span next) {
  if (next.first < span.first || (next.first > span.last && next.first - 1 != span.last)) {
    return false;
  }
  span.last = std::max(span.last, next.last);
  return true;
}

}  // namespace

void RowSet::Add(Span span) {
  if (!spans_.empty() && Absorb(spans_.back(), span)) return;
  if (spans_.size() == kMaxSpansInMemory) {
    Compact();
    if (spans_.size() > kMaxSpansInMemory / 2) Spill();
  }
  spans_.push_back(span);
}

void RowSet::ForEachSpan(const std::function<void(Span)>& visit) {
  Compact();
  if (spilled_ == nullptr) {
    std::ranges::for_each(spans_, visit);
    return;
  }
  Spill();
  std::optional<Span> current;
  for (Cursor rows = spilled_->Prepare("SELECT * FROM spans ORDER BY 1").Query(); rows.Next();) {
    const Span next = {rows.Integer(0), rows.Integer(1)};
    if (current && Absorb(*current, next)) continue;
    if (current) visit(*current);
    current = next;
  }
  if (current) visit(*current);
}

std::int64_t RowSet::Count() {
  std::uint64_t count = 0;
  ForEachSpan([&](Span span) {
    count += static_cast<std::uint64_t>(span.last) - static_cast<std::uint64_t>(span.first) + 1;
  });
  return static_cast<std::int64_t>(count);
}

void RowSet::Compact() {
  if (!std::ranges::is_sorted(spans_, {}, &Span::first)) {
    std::ranges::sort(spans_, {}, &Span::first);
  }
  std::size_t kept = 0;
  for (const Span span : spans_) {
    if (kept == 0 || !Absorb(spans_[kept - 1], span)) spans_[kept++] = span;
  }
  spans_.resize(kept);
}

void RowSet::Spill() {
  if (spilled_ == nullptr) {
    spilled_ = std::make_unique<Database>("", Access::kScratch);
    spilled_->Execute("CREATE TABLE spans (first, last)");
  }
  const Statement& insert = spilled_->Cached("INSERT INTO spans VALUES (?, ?)");
  for (const Span span : spans_) insert.Run({span.first, span.last});
  spans_.clear();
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
  seen.ForEachSpan([&](RowSet::Span span) {
    while (rowid && *rowid < span.first) collect();
    if (rowid && *rowid < span.last) {
      const auto gap = static_cast<std::uint64_t>(span.last) - static_cast<std::uint64_t>(*rowid);
      if (gap > kWorthSeeking) seek(span.last);
    }
    while (rowid && *rowid <= span.last) step();
  });
  while (rowid) collect();
  return unseen;
}

}  // namespace target
