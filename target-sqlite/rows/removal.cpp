#include "target-sqlite/rows/removal.h"

#include <fmt/core.h>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/schema/conversion.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

constexpr std::size_t kKeysPerLookUp = 4096;

}  // namespace

KeyList::KeyList(Database& db, const Layout& layout) : db_(db), layout_(layout) {}

void KeyList::Add(const KeyPart& part) {
  whole_ = part.last;
  bounded_ |= part.bounded;
  LookUp(part.values);
  std::vector<Value> keys;
  for (std::size_t i = 0; i < part.spans.size(); i += 2) {
    const RowSet::Span span = {part.spans[i], part.spans[i + 1]};
    if (span.first > span.last || layout_.key.size() != 1) {
      throw singer::Error("The key list's runs do not fit the stream's key.");
    }
    if (layout_.key_is_rowid) {
      listed_.Add(span);
      unchecked_ = true;
      continue;
    }
    for (std::int64_t key = span.first;; ++key) {
      keys.push_back(Value::Integer(key));
      if (keys.size() == kKeysPerLookUp) LookUp(std::exchange(keys, {}));
      if (key == span.last) break;
    }
  }
  LookUp(keys);
}

KeyList::Verdict KeyList::Judge() {
  Verdict verdict = {UnseenRows(db_, layout_, listed_), not_found_};
  if (bounded_) {
    verdict.lacking = 0;
  } else if (unchecked_) {
    // Without any WHERE, SQLite counts by pages and not by rows.
    const std::string live = layout_.Mark() == nullptr ? "" : " WHERE " + layout_.Live();
    const std::int64_t rows =
        db_.Prepare("SELECT count(*) FROM " + layout_.Stored() + live).Integer().value();
    verdict.lacking += listed_.Count() - (rows - verdict.gone.Count());
  }
  return verdict;
}

void KeyList::LookUp(std::span<const Value> keys) {
  if (keys.empty()) return;
  Columns key = layout_.Named(layout_.key);
  for (std::size_t i = 0; i < key.size(); ++i) key[i].cell = i;
  if (!finder_) finder_.emplace(db_, layout_, key);
  const ConvertedRows converted(key, {keys, key.size()});
  for (const std::optional<std::int64_t> rowid : finder_->Find(converted.rows())) {
    if (rowid) {
      listed_.Add(*rowid);
    } else {
      ++not_found_;
    }
  }
}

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
