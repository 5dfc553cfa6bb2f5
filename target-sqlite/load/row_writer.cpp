#include "target-sqlite/load/row_writer.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "target-sqlite/sqlite/row_feed.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

// While it lives, adds to a set each row that is inserted into one table.
class InsertWatch {
 public:
  InsertWatch(Database& db, const std::string& table, RowSet& rows)
      : db_(db), table_(table), rows_(rows) {
    sqlite3_update_hook(db_.handle(), Notice, this);
  }
  InsertWatch(const InsertWatch&) = delete;
  ~InsertWatch() { sqlite3_update_hook(db_.handle(), nullptr, nullptr); }

  void ThrowIfFailed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static void Notice(void* self, int operation, const char* /*schema*/, const char* table,
                     sqlite3_int64 rowid) {
    InsertWatch& watch = *static_cast<InsertWatch*>(self);
    try {
      if (operation == SQLITE_INSERT && SameName(table, watch.table_)) watch.rows_.Add(rowid);
    } catch (...) {
      watch.failure_ = std::current_exception();
    }
  }

  Database& db_;
  const std::string& table_;
  RowSet& rows_;
  std::exception_ptr failure_;
};

Columns WithoutStamps(Columns columns) {
  std::erase_if(columns, [](const Column& column) { return column.role == Role::kStamp; });
  return columns;
}

Columns WithoutKey(const Layout& layout) {
  Columns columns = layout.columns;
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

std::string WriteSql(const Layout& layout) {
  const std::string insert =
      fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", layout.Stored(),
                  ListNames(layout.columns), ListIncoming(layout.columns), layout.Feed());
  if (layout.key.empty()) return insert;
  Columns updated = WithoutKey(layout);
  const Columns compared = WithoutStamps(updated);
  const std::string differs =
      compared.empty() ? "0"
                       : fmt::format("({}) IS NOT ({})", ListNames(compared, "t."),
                                     ListNames(compared, "excluded.", " COLLATE BINARY"));
  if (updated.empty()) updated = layout.columns;
  return fmt::format(
      "{} WHERE 1 ON CONFLICT ({}) DO UPDATE SET ({}) = ({}) WHERE _singer_met(t.{}, {})", insert,
      QuoteNames(layout.key), ListNames(updated), ListNames(updated, "excluded."), layout.rowid,
      differs);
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
    find_ = db_.Prepare(fmt::format("SELECT t.{} FROM {} CROSS JOIN {} ON {}", layout_.rowid,
                                    layout_.Feed(), layout_.Stored(),
                                    SameKey(layout_.Named(layout_.key))));
    const Columns updated = WithoutKey(layout_);
    if (!WithoutStamps(updated).empty())
      update_ = db_.Prepare(UpdateSql("UPDATE", layout_, updated));
  }
  db_.feed().Show(row);
  const std::optional<std::int64_t> rowid = find_->Integer();
  if (!rowid) return WriteAtOnce(row, seen);
  ++(update_ && update_->Run({*rowid}) > 0 ? counts_.updated : counts_.unchanged);
  if (seen != nullptr) seen->Add(*rowid);
}

void RowWriter::WriteAtOnce(Rows rows, RowSet* seen) {
  if (rows.cells.empty()) return;
  if (!write_) write_ = db_.Prepare(WriteSql(layout_));
  std::optional<InsertWatch> watch;
  if (seen != nullptr) watch.emplace(db_, layout_.table, *seen);
  counts_.inserted += static_cast<std::int64_t>(rows.size());
  db_.feed().Show(rows, [this, seen](std::int64_t rowid, bool differs) {
    --counts_.inserted;
    ++(differs ? counts_.updated : counts_.unchanged);
    if (seen != nullptr) seen->Add(rowid);
  });
  write_->Run();
  if (watch) watch->ThrowIfFailed();
}

bool RowWriter::Overwrite(std::int64_t rowid, Rows row, const Columns& columns) {
  if (!overwrite_) {
    overwrite_ = db_.Prepare(
        UpdateSql(layout_.key.empty() ? "UPDATE" : "UPDATE OR IGNORE", layout_, columns));
  }
  db_.feed().Show(row);
  return overwrite_->Run({rowid}) > 0;
}

KeyFinder::KeyFinder(Database& db, const Layout& layout, const Columns& key)
    : db_(db),
      find_(db.Prepare(fmt::format("SELECT t.{} FROM {} LEFT JOIN {} ON {} AND {}", layout.rowid,
                                   layout.Feed(), layout.Stored(), SameKey(key), layout.Live()))) {}

Matches KeyFinder::Find(Rows rows) {
  Matches matches;
  db_.feed().Show(rows);
  for (Cursor found = find_.Query(); found.Next();) matches.push_back(found.MaybeInteger(0));
  return matches;
}

std::string SameKey(const Columns& key) {
  return fmt::format("({}) = ({})", ListNames(key, "t."), ListIncoming(key));
}

}  // namespace target
