#pragma once

#include <functional>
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
  }

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] const Observer& observer() const { return observer_; }

 private:
  Rows rows_;
  Observer observer_;
};

}  // namespace target
