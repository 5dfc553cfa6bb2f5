#pragma once

#include <memory>
#include <memory_resource>
#include <vector>

#include "target-sqlite/schema/layout.h"
#include "target-sqlite/sqlite/database.h"

// From values as a tap sent them to values as a table stores them: times in their column's
// spelling, and long numbers as the nearest number with their digits in an exact column.
namespace target {

// Whether such a column would round the value, or could hold it only as text.
[[nodiscard]] inline bool IsLongNumber(Affinity affinity, const Value& value) {
  return value.type == Value::Type::kDigits ||
         (value.type == Value::Type::kInteger && !Keeps(affinity, value));
}

// Incoming rows, converted for some columns. They must not outlive the rows that they were made of.
class ConvertedRows {
 public:
  ConvertedRows(const Columns& columns, Rows given);

  [[nodiscard]] Rows rows() const { return rows_; }

 private:
  std::vector<Value> cells_;
  std::unique_ptr<char[]> texts_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> digits_;
  Rows rows_;
};

// The same conversions as SQL functions, for rows that are stored already:
//   _singer_time(value, source_type)   the value in that type's spelling
//   _singer_is_long(value, kind)       whether it is a long number of that Kind, or the text of one
//   _singer_nearest(text)              the nearest REAL, which SQLite's own CAST may miss
void DefineConversions(Database& db);

}  // namespace target
