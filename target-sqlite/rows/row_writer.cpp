#include "target-sqlite/rows/row_writer.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

#include "target-sqlite/rows/matching.h"
#include "target-sqlite/sqlite/extensions.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

// While it lives, counts the rows of one table that are inserted and updated, and adds the
// inserted ones to a set unless that is null.
class ChangeWatch {
 public:
  ChangeWatch(Database& db, const std::string& table, RowSet* inserted_rows)
      : db_(db), table_(table), inserted_rows_(inserted_rows) {
    sqlite3_update_hook(db_.handle(), Notice, this);
  }
  ChangeWatch(const ChangeWatch&) = delete;
  ~ChangeWatch() { sqlite3_update_hook(db_.handle(), nullptr, nullptr); }

  [[nodiscard]] std::int64_t inserted() const { return inserted_; }
  [[nodiscard]] std::int64_t updated() const { return updated_; }

  // Triggers may have changed more rows than were `sent`.
  void AddTo(Counts& counts, std::int64_t sent) const {
    if (failure_) std::rethrow_exception(failure_);
    const std::int64_t inserted = std::min(inserted_, sent);
    const std::int64_t updated = std::min(updated_, sent - inserted);
    counts.inserted += inserted;
    counts.updated += updated;
    counts.unchanged += sent - inserted - updated;
  }

 private:
  static void Notice(void* self, int operation, const char* /*schema*/, const char* table,
                     sqlite3_int64 rowid) {
    ChangeWatch& watch = *static_cast<ChangeWatch*>(self);
    if (table != watch.known_name_ && !SameName(table, watch.table_)) return;
    watch.known_name_ = table;
    if (operation == SQLITE_UPDATE) ++watch.updated_;
    if (operation != SQLITE_INSERT) return;
    ++watch.inserted_;
    try {
      if (watch.inserted_rows_ != nullptr) watch.inserted_rows_->Add(rowid);
    } catch (...) {
      watch.failure_ = std::current_exception();
    }
  }

  Database& db_;
  const std::string& table_;
  RowSet* inserted_rows_;
  const char* known_name_ = nullptr;  // SQLite's own copy of table_.
  std::int64_t inserted_ = 0;
  std::int64_t updated_ = 0;
  std::exception_ptr failure_;
};

Columns WithoutStamps(Columns columns) {
  std::erase_if(columns, [](const Column& column) { return column.role == Role::kStamp; });
  return columns;
}

// Whether a row's key may find a stored row whose key is in another case.
bool CaseMayDiffer(const Layout& layout) {
  return layout.key_ignores_case &&
         std::ranges::any_of(layout.Named(layout.key), &Column::caseless);
}

Columns Updatable(const Layout& layout, KeySpelling spelling) {
  Columns columns = layout.columns;
  if (spelling == KeySpelling::kAsSent && CaseMayDiffer(layout)) return columns;
  std::erase_if(columns, [&](const Column& column) { return HasName(layout.key, column.name); });
  return columns;
}

// Sets the columns of the row with a given rowid from the feed's one row, if they differ.
std::string UpdateSql(std::string_view verb, const Layout& layout, const Columns& columns) {
  const Columns compared = WithoutStamps(columns);
  return fmt::format(
      "{0} {1} SET ({2}) = (SELECT {3} FROM {4}) WHERE t.{5} = ? AND ({6}) IS NOT (SELECT {7} FROM "
      "{4})",
      verb, layout.Stored(), ListNames(columns), ListIncoming(columns), layout.Feed(), layout.rowid,
      ListNames(compared, "t.", " COLLATE BINARY"), ListIncoming(compared));
}

// With kAsStored, a stored row whose key differs in case is passed over, and is not observed.
// A statement that calls a function may abort, so SQLite journals each page that it changes.
std::string WriteSql(const Layout& layout, KeySpelling spelling, StoredRows stored_rows) {
  std::string insert =
      fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", layout.Stored(),
                  ListNames(layout.columns), ListIncoming(layout.columns), layout.Feed());
  if (layout.key.empty()) return insert;
  const auto differ = [](const Columns& columns) {
    return columns.empty() ? "0"
                           : fmt::format("({}) IS NOT ({})", ListNames(columns, "t."),
                                         ListNames(columns, "excluded.", " COLLATE BINARY"));
  };
  Columns updated = Updatable(layout, spelling);
  std::string condition = differ(WithoutStamps(updated));
  if (stored_rows == StoredRows::kObserved) {
    condition = fmt::format("_singer_met(t.{}, {})", layout.rowid, condition);
  }
  if (spelling == KeySpelling::kAsStored) {
    condition =
        fmt::format("CASE WHEN NOT ({}) THEN {} END", differ(layout.Named(layout.key)), condition);
  }
  if (updated.empty()) updated = layout.columns;
  // Without the collation, SQLite could take a NOCASE index of the user's for the key's.
  const std::string key =
      ListNames(layout.Named(layout.key), "", layout.KeyKeepsCase() ? " COLLATE BINARY" : "");
  return fmt::format("{} WHERE 1 ON CONFLICT ({}) DO UPDATE SET ({}) = ({}) WHERE {}", insert, key,
                     ListNames(updated), ListNames(updated, "excluded."), condition);
}

}  // namespace

// An upsert would fire INSERT triggers for rows that are there, and overrule an OR REPLACE in
// UPDATE triggers.
void RowWriter::Write(Rows rows, RowSet* seen) {
  if (!layout_.has_triggers || layout_.key.empty()) return WriteAtOnce(rows, seen);
  for (std::size_t i = 0; i < rows.size(); ++i) WriteSingly(rows.Slice(i, 1), seen);
}

void RowWriter::WriteSingly(Rows row, RowSet* seen) {
  if (!find_) {
    find_ = db_.Prepare(fmt::format(
        "SELECT t.{} FROM {} CROSS JOIN {} ON {}", layout_.rowid, layout_.Feed(), layout_.Stored(),
        SameKey(layout_.Named(layout_.key),
                layout_.key_ignores_case ? LetterCase::kAsDeclared : LetterCase::kCounts)));
    const Columns updated = Updatable(layout_, KeySpelling::kAsSent);
    if (!WithoutStamps(updated).empty()) {
      update_ = db_.Prepare(UpdateSql("UPDATE", layout_, updated));
    }
  }
  db_.feed().Show(row);
  const std::optional<std::int64_t> rowid = find_->Integer();
  if (!rowid) return WriteAtOnce(row, seen);
  ++(update_ && update_->Run({*rowid}) > 0 ? counts_.updated : counts_.unchanged);
  if (seen != nullptr) seen->Add(*rowid);
}

void RowWriter::WriteAtOnce(Rows rows, RowSet* seen) {
  if (rows.cells.empty()) return;
  const bool observed = seen != nullptr && !layout_.key_is_rowid;
  const auto write = [&](KeySpelling spelling) {
    const StoredRows stored_rows = observed ? StoredRows::kObserved : StoredRows::kUnobserved;
    std::optional<Statement>& statement = writes_[{spelling, stored_rows}];
    if (!statement) statement = db_.Prepare(WriteSql(layout_, spelling, stored_rows));
    statement->Run();
  };
  const ChangeWatch watch(db_, layout_.table, observed ? seen : nullptr);
  std::int64_t met = 0;
  db_.feed().Show(rows, [&](std::int64_t rowid) {
    seen->Add(rowid);
    ++met;
  });
  if (AllExtendTable(rows)) db_.feed().ImplyRowids(KeyCell());
  const bool postponed = PostponesKeys();
  if (postponed) write(KeySpelling::kAsStored);
  const auto sent = static_cast<std::int64_t>(rows.size());
  const std::int64_t taken = watch.inserted() + (observed ? met : watch.updated());
  if (!postponed || taken < sent) write(KeySpelling::kAsSent);
  watch.AddTo(counts_, sent);
  if (seen == nullptr || observed) return;
  const std::size_t key = KeyCell();
  for (std::size_t i = 0; i < rows.size(); ++i) seen->Add(rows.At(i, key).integer);
}

// Setting a key rewrites its index, even to the same value. So a key that may differ in case is
// left to a second pass, unless a trigger or a unique index could tell the order of the rows.
bool RowWriter::PostponesKeys() const {
  return CaseMayDiffer(layout_) && !layout_.has_triggers &&
         !db_.Cached("SELECT 1 FROM pragma_index_list(?) WHERE \"unique\" AND origin != 'pk'")
              .Integer({layout_.table});
}

std::size_t RowWriter::KeyCell() const { return layout_.Find(layout_.key[0])->cell.value(); }

// Whether many rows have rowids that ascend from above the table's highest. A table of the user's
// may choose its rowids in another way, or pass over a row.
bool RowWriter::AllExtendTable(Rows rows) {
  constexpr std::size_t kWorthAsking = 100;
  if (!layout_.key_is_rowid || !layout_.is_ours || rows.size() < kWorthAsking) return false;
  const std::size_t key = KeyCell();
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows.At(i - 1, key).integer >= rows.At(i, key).integer) return false;
  }
  if (!highest_rowid_) {
    highest_rowid_ =
        db_.Prepare(fmt::format("SELECT max(t.{}) FROM {}", layout_.rowid, layout_.Stored()));
  }
  return rows.At(0, key).integer > std::max<std::int64_t>(0, highest_rowid_->Integer().value_or(0));
}

bool RowWriter::Overwrite(std::int64_t rowid, Rows row, const Columns& columns) {
  if (!overwrite_) {
    overwrite_ = db_.Prepare(
        UpdateSql(layout_.key.empty() ? "UPDATE" : "UPDATE OR IGNORE", layout_, columns));
  }
  db_.feed().Show(row);
  return overwrite_->Run({rowid}) > 0;
}

}  // namespace target
