#pragma once

#include <string>
#include <vector>

#include "tap-mysql/mysql/cell.h"
#include "tap-mysql/read/table_sql.h"
#include "tap-mysql/state/bookmark.h"

namespace tap {

// Sums up the rows that are sent only when they change: to check those of the saved bookmark, and
// to make those of the next. One extra column tells which checksums a row belongs to, and its hash,
// so no row is visited twice.
class Tally {
 public:
  // `saved` is null for a first load.
  Tally(const Plan& plan, const TableSql& table, const IncrementalBookmark* saved,
        const IncrementalBookmark& next);

  // To be read as kUnsigned.
  [[nodiscard]] const std::string& column() const { return column_; }

  // The rows to compare with the saved checksums. Each must go to AddChecked.
  [[nodiscard]] Condition Checked() const;
  void AddChecked(const Cell& cell);

  // The rows to send: those past the saved bookmark, and those of a checksum that has changed. Each
  // must go to AddChanged. REQUIRES: the checked rows are added.
  [[nodiscard]] Condition Changed() const;
  void AddChanged(const Cell& cell);

  // The tokens of the checked rows that are not sent, and of the saved ones that were not found as
  // they were. REQUIRES: the checked rows are added.
  [[nodiscard]] std::vector<std::string> Withheld() const;
  [[nodiscard]] std::vector<std::string> Departed() const;

  // For a row of a load, which no check has seen.
  void AddLoaded(const Cell& cell) {
    if (!cell.null) AddToNext(cell.integer);
  }

  void SaveIn(IncrementalBookmark& next) const;

 private:
  // Some rows, and the bit above the hash that flags them in the column.
  struct Zone {
    Condition rows = kNoRow;
    std::uint64_t bit = 0;
    Checksum checksum;

    void AddIfFlagged(std::uint64_t entry) {
      if ((entry & bit) != 0) checksum.Add(static_cast<std::uint32_t>(entry));
    }
  };

  // A zone of the saved bookmark, and what it held then.
  struct Check {
    Zone zone;
    Checksum saved;
  };

  void Compare(const Condition& rows, const std::optional<Checksum>& saved);
  void AddToNext(std::uint64_t entry);

  Zone window_, boundary_, unkeyed_;
  std::vector<Check> checks_;
  std::vector<Condition> unsent_;
  Condition passed_over_ = kNoRow;
  std::string column_;
};

}  // namespace tap
