#pragma once

#include <optional>
#include <set>

#include "target-sqlite/decode/messages.h"
#include "target-sqlite/rows/matching.h"
#include "target-sqlite/rows/row_set.h"
#include "target-sqlite/schema/directory.h"

namespace target {

// The rows that are wrong in one way.
struct Discrepancy {
  static constexpr std::size_t kExamples = 5;

  [[nodiscard]] bool wants_example() const { return examples.size() < kExamples; }

  std::int64_t count = 0;
  std::vector<std::string> examples;  // Keys, such as "id=7".
};

struct Findings {
  std::string stream;
  std::string table;
  std::int64_t rows = 0;   // In the input.
  std::int64_t newer = 0;  // Missing or different, and changed since the last sync.
  Discrepancy missing;
  Discrepancy extra;
  Discrepancy different;
  std::set<std::string> columns;  // In which rows differ.
  bool table_missing = false;
  bool bounded = false;  // The input had only some rows, so extra ones cannot be told.

  [[nodiscard]] bool Agree() const {
    return missing.count + extra.count + different.count == 0 && !table_missing;
  }
};

// Compares one stream's rows with its table, spelled as a load would store them.
class TableCheck {
 public:
  TableCheck(Database& db, const Settings& settings, TableEntry entry, SchemaPointer schema);

  void Compare(const RowBlock& block);

  // Also looks for extra rows, unless the input had bounds.
  [[nodiscard]] Findings Finish();

 private:
  void Plan(SchemaPointer schema);
  [[nodiscard]] std::string IsNewer() const;
  [[nodiscard]] std::string StoredValue(const Column& column) const;
  void CompareByKey(Rows rows);
  void Classify(Rows row, std::optional<std::int64_t> rowid);

  Database& db_;
  const Settings& settings_;
  TableEntry entry_;
  SchemaPointer schema_;
  Layout layout_;
  std::vector<std::string> absent_;  // Columns that the table lacks.
  Columns compared_;
  Columns identity_;  // What names a row in an example.
  std::optional<Statement> compare_;
  std::optional<Statement> describe_;
  std::optional<Statement> differences_;
  std::optional<RowMatcher> matcher_;
  RowSet seen_;
  Findings findings_;
};

}  // namespace target
