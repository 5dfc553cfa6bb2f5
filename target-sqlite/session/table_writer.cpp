#include "target-sqlite/session/table_writer.h"

#include "common/log.h"
#include "target-sqlite/ledger/digests.h"
#include "target-sqlite/rows/blocks.h"
#include "target-sqlite/schema/indexes.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {

TableWriter::TableWriter(Destination& destination, TableChoice choice, const SchemaPointer& schema,
                         OldRows old_rows)
    : destination_(destination),
      db_(destination.db()),
      settings_(destination.settings().For(schema->stream)),
      table_(db_, destination.settings(), destination.directory(), std::move(choice)),
      remover_(db_, table_, settings_, removed_for_limit_, counts_) {
  table_.entry().state_id = destination.settings().state_id;
  table_.Conform(schema, old_rows);
  if (!schema->hints || !schema->hints->Compares()) ForgetDigests(db_, layout().table);
  if (settings_.load_method == LoadMethod::kOverwrite) {
    destination.bookmarks().ForgetAllOf(layout().table);
  }
  if (settings_.max_deletes && !destination.follows()) {
    removed_for_limit_ = destination.history().Deleted(schema->stream);
  }
  FollowLayout();
}

void TableWriter::MatchStoredRows(const std::string& condition) {
  if (IsEmpty(db_, layout().table)) return;
  const auto& former = table_.entry().match_columns;
  matcher_.emplace(db_, layout(), former ? layout().Named(*former) : layout().With(Role::kData),
                   layout().Live() + " AND " + condition, RowMatcher::Scope::kRowsStoredNow);
}

void TableWriter::Conform(const SchemaPointer& schema) {
  const std::vector<std::string> key = layout().key;
  const bool key_was_rowid = layout().key_is_rowid;
  table_.Conform(schema, OldRows::kKept);
  if (key != layout().key || key_was_rowid != layout().key_is_rowid) {  // Rowids have changed.
    noted_.reset();
    matcher_.reset();
  }
  FollowLayout();
}

ConvertedRows TableWriter::Prepare(const RowBlock& block) {
  if (block.schema != table_.schema()) Conform(block.schema);
  if (table_.AddExactColumnsFor(block.rows())) FollowLayout();
  ConvertedRows converted(layout().columns, block.rows());
  if (table_.MakeRoomFor(converted.rows())) FollowLayout();
  return converted;
}

void TableWriter::Write(Rows rows) {
  counts_.received += static_cast<std::int64_t>(rows.size());
  const std::optional<std::size_t> cell = layout().tombstone_cell;
  if (!cell) return Store(rows);
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    const bool live = rows.At(first, *cell).is_null();
    while (end < rows.size() && rows.At(end, *cell).is_null() == live) ++end;
    if (live) {
      Store(rows.Slice(first, end - first));
    } else {
      const bool had_mark = layout().Mark() != nullptr;
      remover_.RemoveReported(rows.Slice(first, end - first));
      if (!had_mark && layout().Mark() != nullptr) FollowLayout();
    }
  }
}

void TableWriter::NoteRows() {
  noted_.reset();
  if (!IsEmpty(db_, layout().table)) noted_.emplace();
}

void TableWriter::RemoveUnnoted() {
  if (!noted_) return;
  RowSet unnoted = UnseenRows(db_, layout(), *noted_);
  noted_.reset();
  Remove(unnoted);
}

void TableWriter::NoteUnchangedBlocks(const protocol::Blocks& blocks) {
  if (noted_) AddRowsOfUnchangedBlocks(db_, layout(), blocks, *noted_);
}

void TableWriter::SetAsideUnnoted() {
  if (!noted_) return;
  RowSet unnoted = UnseenRows(db_, layout(), *noted_, table_.outdated_rows().value_or("0"));
  noted_.reset();
  if (unnoted.Count() == 0) return;
  const std::string aside = CreateSideTable(db_, layout().table);
  const std::string rows =
      fmt::format("FROM {} WHERE t.{} BETWEEN ? AND ?", layout().Stored(), layout().rowid);
  const Statement copy = db_.Prepare("INSERT INTO " + QuoteName(aside) + " SELECT * " + rows);
  const Statement remove = db_.Prepare("DELETE " + rows);
  unnoted.ForEachSpan([&](RowSet::Span span) {
    copy.Run({span.first, span.last});
    remove.Run({span.first, span.last});
  });
  singer::LogWarning(
      "{}: the key has changed, and {} old rows that match no row of the source are now in {}.",
      layout().table, unnoted.Count(), aside);
}

void TableWriter::Remove(RowSet& rows) {
  remover_.Remove(rows);
  FollowLayout();
}

void TableWriter::RestoreCaselessKey() {
  if (removed_ + counts_.deleted > 0 && table_.RestoreCaselessKey()) FollowLayout();
}

void TableWriter::OnForeignChange(ForeignChange change) {
  remover_.Reset();
  if (change != ForeignChange::kSchema) return;
  table_.LookForTriggers();
  // VACUUM renumbers the rows of a table without a key.
  if (layout().key.empty() && (matcher_ || noted_)) {
    throw singer::Error(
        "Another program changed the file's schema while this table, which has no key, was being "
        "replaced. Run again.",
        singer::ExitCode::kRetry);
  }
}

void TableWriter::Record(const std::string& outcome, const std::optional<std::string>& highest_key,
                         const std::string& covered_by) {
  rows_added_or_removed_ += counts_.inserted + counts_.deleted;
  removed_ += counts_.deleted;
  if (!destination_.follows()) removed_for_limit_ += counts_.deleted;
  if (counts_.updated + counts_.deleted > 0) {
    destination_.bookmarks().VoidChecksumsOf(layout().table, covered_by);
  }
  if (counts_.inserted + counts_.updated + counts_.deleted > 0) ForgetDigests(db_, layout().table);
  table_.SaveEntry();
  destination_.history().Add({table_.entry().stream, layout().table, started_, outcome,
                              std::exchange(counts_, {}), highest_key});
}

void TableWriter::RefreshStatistics() {
  if (table_.TakeIsFresh() || StatisticsAreStale(db_, layout().table, rows_added_or_removed_)) {
    destination_.AnalyzeLater(layout().table);
    rows_added_or_removed_ = 0;
  }
}

void TableWriter::Store(Rows rows) {
  if (matcher_ && layout().key.empty()) return StoreUnmatched(rows);
  if (matcher_) AdoptKeylessRows(rows);
  writer_->Write(rows, noted_ ? &*noted_ : nullptr);
}

void TableWriter::StoreUnmatched(Rows rows) {
  const Matches matches = matcher_->Match(rows);
  std::vector<Value> unmatched;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Rows row = rows.Slice(i, 1);
    if (!matches[i]) {
      unmatched.append_range(row.cells);
      continue;
    }
    if (noted_) noted_->Add(*matches[i]);
    const bool filled =
        table_.entry().match_columns && writer_->Overwrite(*matches[i], row, layout().columns);
    ++(filled ? counts_.updated : counts_.unchanged);
  }
  writer_->Write({unmatched, rows.width}, noted_ ? &*noted_ : nullptr);
}

// Rows from before the key had one of its columns get their key, so that the upsert finds them.
void TableWriter::AdoptKeylessRows(Rows rows) {
  const Matches matches = matcher_->Match(rows);
  const Columns key = layout().Named(layout().key);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (matches[i]) writer_->Overwrite(*matches[i], rows.Slice(i, 1), key);
  }
}

void TableWriter::FollowLayout() {
  writer_.emplace(db_, layout(), counts_);
  remover_.Reset();
  const auto& former = table_.entry().match_columns;
  if (matcher_) {
    matcher_->Follow(layout());
  } else if (former && !layout().key.empty()) {
    matcher_.emplace(db_, layout(), layout().Named(*former),
                     "1 IN (" + ListNames(layout().Named(layout().key), "t.", " ISNULL") + ")",
                     RowMatcher::Scope::kRowsStoredNow);
  }
}

}  // namespace target
