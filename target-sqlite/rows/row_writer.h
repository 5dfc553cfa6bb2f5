#pragma once

#include <map>
#include <optional>
#include <utility>

#include "target-sqlite/ledger/history.h"
#include "target-sqlite/rows/row_set.h"
#include "target-sqlite/schema/layout.h"

namespace target {

enum class KeySpelling { kAsStored, kAsSent };
enum class StoredRows { kUnobserved, kObserved };

// The statements that put rows into one table, each prepared when first needed.
// REQUIRES: the layout does not change, but for has_triggers.
class RowWriter {
 public:
  RowWriter(Database& db, const Layout& layout, Counts& counts)
      : db_(db), layout_(layout), counts_(counts) {}

  // Upserts by the key, or appends if there is none. Adds the rowids to `seen` unless it is null.
  void Write(Rows rows, RowSet* seen);

  // Sets `columns` of one stored row from one incoming row, unless that would repeat a key.
  // Returns whether it changed. REQUIRES: the same columns in every call.
  bool Overwrite(std::int64_t rowid, Rows row, const Columns& columns);

 private:
  void WriteAtOnce(Rows rows, RowSet* seen);
  void WriteSingly(Rows row, RowSet* seen);
  [[nodiscard]] bool PostponesKeys() const;
  [[nodiscard]] std::size_t KeyCell() const;
  [[nodiscard]] bool AllExtendTable(Rows rows);

  Database& db_;
  const Layout& layout_;
  Counts& counts_;
  std::map<std::pair<KeySpelling, StoredRows>, std::optional<Statement>> writes_;
  std::optional<Statement> overwrite_;
  std::optional<Statement> find_;
  std::optional<Statement> update_;
  std::optional<Statement> highest_rowid_;
};

}  // namespace target
