#pragma once

#include <functional>
#include <optional>
#include <string>

#include "target-sqlite/decode/value.h"

struct sqlite3;

namespace target {

// Shows decoded rows to SQL as a virtual table with the columns c0, c1 and so on, so that one
// statement takes any number of rows and no value is bound or copied. Also defines two functions:
//   _singer_member(json, name)   a member of a JSON object, with every digit kept
//   _singer_met(rowid, differs)  tells the observer of a stored row, and returns `differs`
class RowFeed {
 public:
  using Observer = std::function<void(std::int64_t rowid)>;

  explicit RowFeed(sqlite3* connection);
  RowFeed(const RowFeed&) = delete;

  // The table that shows rows of this width.
  [[nodiscard]] static std::string TableFor(std::size_t width);

  // Both must stay valid while statements read the table.
  void Show(Rows rows, Observer observer = {}) {
    rows_ = rows;
    observer_ = std::move(observer);
    rowid_cell_.reset();
  }

  // Until the next Show, an integer in this cell reads as null if it is one more than the previous
  // row's. Given no rowid, SQLite takes one more than its highest, and need not search the table.
  // REQUIRES: the integers ascend, from above the highest rowid.
  void ImplyRowids(std::size_t cell) { rowid_cell_ = cell; }

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] std::optional<std::size_t> rowid_cell() const { return rowid_cell_; }

 private:
  Rows rows_;
  std::optional<std::size_t> rowid_cell_;
  Observer observer_;
};

}  // namespace target
