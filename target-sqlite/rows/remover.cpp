#include "target-sqlite/rows/remover.h"

#include <fmt/core.h>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {

Removal ChooseRemoval(const StreamSettings& settings, Origin origin) {
  if (settings.load_method == LoadMethod::kOverwrite) return Removal::kDelete;
  return settings.hard_delete.value_or(origin != Origin::kMeltano) ? Removal::kDelete
                                                                   : Removal::kMark;
}

Remover::Remover(Database& db, Table& table, const StreamSettings& settings,
                 const std::int64_t& earlier, Counts& counts)
    : db_(db),
      table_(table),
      removal_(ChooseRemoval(settings, table.entry().origin)),
      purges_marks_(settings.hard_delete == true),
      max_deletes_(settings.max_deletes),
      earlier_(earlier),
      counts_(counts) {}

void Remover::Remove(RowSet& rows) {
  const Layout& layout = table_.layout();
  if (purges_marks_ && layout.Mark() != nullptr) {
    Cursor marked = db_.Prepare(fmt::format("SELECT t.{} FROM {} WHERE NOT {}", layout.rowid,
                                            layout.Stored(), layout.Live()))
                        .Query();
    while (marked.Next()) rows.Add(marked.Integer(0));
  }
  Admit(rows.Count());
  const std::string now = singer::FormatTime(singer::Now());
  rows.ForEachSpan([&](RowSet::Span span) { RemoveSpan(span, now); });
}

void Remover::RemoveReported(Rows tombstones) {
  const Layout& layout = table_.layout();
  if (!layout.key.empty() && !finder_) finder_.emplace(db_, layout, layout.Named(layout.key));
  if (layout.key.empty() && !matcher_) {
    matcher_.emplace(db_, layout, layout.With(Role::kData), layout.Live(),
                     RowMatcher::Scope::kAllRows);
  }
  const Matches matches = finder_ ? finder_->Find(tombstones) : matcher_->Match(tombstones);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (!matches[i]) continue;
    Admit(1);
    const Value& time = tombstones.At(i, *layout.tombstone_cell);
    RemoveSpan({*matches[i], *matches[i]}, time.type == Value::Type::kText
                                               ? std::string(time.bytes())
                                               : singer::FormatTime(singer::Now()));
  }
  if (matcher_) matcher_->NoteDeletes();
}

void Remover::Reset() {
  remove_.reset();
  finder_.reset();
  matcher_.reset();
}

void Remover::Admit(std::int64_t count) const {
  const std::int64_t total = earlier_ + counts_.deleted + count;
  if (max_deletes_ && total > *max_deletes_) {
    throw singer::Error(fmt::format(
        "This run would remove {} or more rows of \"{}\", and max_deletes is {}. If the source "
        "has truly lost them, run once with a higher max_deletes.",
        singer::WithCommas(static_cast<std::uint64_t>(total)), table_.layout().table,
        *max_deletes_));
  }
}

void Remover::RemoveSpan(RowSet::Span span, const std::string& time) {
  const Layout& layout = table_.layout();
  if (removal_ == Removal::kMark && layout.Mark() == nullptr) {
    table_.AddMark();
    singer::LogWarning(
        "{}: rows that are gone from the source are kept, with {} set, because this table was "
        "taken over. Set hard_delete to true to remove them.",
        layout.table, layout.Mark()->name);
  }
  if (!remove_) {
    const std::string rows = fmt::format("WHERE t.{} BETWEEN ?1 AND ?2", layout.rowid);
    remove_ = db_.Prepare(removal_ == Removal::kDelete
                              ? fmt::format("DELETE FROM {} {}", layout.Stored(), rows)
                              : fmt::format("UPDATE {} SET {} = ?3 {} AND {}", layout.Stored(),
                                            QuoteName(layout.Mark()->name), rows, layout.Live()));
  }
  counts_.deleted += removal_ == Removal::kDelete ? remove_->Run({span.first, span.last})
                                                  : remove_->Run({span.first, span.last, time});
}

}  // namespace target
