#pragma once

#include "tap-mysql/sync/bookmark.h"
#include "tap-mysql/sync/table_sql.h"

namespace tap {

// The position of a load of a whole table, which an interrupted run carries on from.
class Load {
 public:
  // The arguments must outlive it. `bookmark` says where the load stands, and is kept current.
  Load(const Plan& plan, const TableSql& table, Bookmark& bookmark);

  // The rows that are sent already, and the others.
  [[nodiscard]] Condition Sent() const;
  [[nodiscard]] Condition Unsent() const;

  // Counts a row that was sent in primary-key order. True if the bookmark now stands at it, and a
  // STATE is due.
  [[nodiscard]] bool Passed(Row row) { return ++rows_ % kRowsPerState == 0 && StandAt(row); }

  // Gives the bookmark its last checkpoint.
  void Finish();

 private:
  static constexpr std::uint64_t kRowsPerState = 20000;

  bool StandAt(Row row);

  const Plan& plan_;
  const TableSql& table_;
  Bookmark& bookmark_;
  std::uint64_t rows_ = 0;
};

}  // namespace tap
