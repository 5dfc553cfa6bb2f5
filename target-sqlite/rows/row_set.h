#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "target-sqlite/schema/layout.h"
#include "target-sqlite/sqlite/database.h"

namespace target {

// A set of rowids, held as spans. Past a fixed amount of memory it moves to a temporary file.
class RowSet {
 public:
  struct Span {
    std::int64_t first;
    std::int64_t last;
  };

  void Add(std::int64_t rowid) { Add({rowid, rowid}); }
  void Add(Span span);

  // In ascending order, with none that overlap.
  void ForEachSpan(const std::function<void(Span)>& visit);

  [[nodiscard]] std::int64_t Count();

 private:
  void Compact();
  void Spill();

  std::vector<Span> spans_;
  std::unique_ptr<Database> spilled_;
};

// The table's rows that meet `condition`, and are neither in `seen` nor marked as gone.
[[nodiscard]] RowSet UnseenRows(Database& db, const Layout& layout, RowSet& seen,
                                const std::string& condition = "1");

}  // namespace target
