#pragma once

#include <optional>

#include "target-sqlite/rows/removal.h"
#include "target-sqlite/rows/row_writer.h"
#include "target-sqlite/schema/conversion.h"
#include "target-sqlite/schema/table.h"
#include "target-sqlite/session/destination.h"

namespace target {

// What every read does to its table, with hints or without: store rows, remove rows, and keep the
// record of both. Each member REQUIRES a transaction.
class TableWriter {
 public:
  // Creates or changes the table.
  TableWriter(Destination& destination, TableChoice choice, const SchemaPointer& schema,
              OldRows old_rows);
  TableWriter(const TableWriter&) = delete;

  void OnForeignChange(ForeignChange change);

  // Frees the statements until the next row. Thousands of reads may wait for one STATE.
  void Rest() { FollowLayout(); }

  // Since the last Record.
  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] const Layout& layout() const { return table_.layout(); }

 protected:
  // From now on a row that equals a stored row which meets `condition` is taken for that row.
  // REQUIRES: the table has no key.
  void MatchStoredRows(const std::string& condition);

  // Fits the table to a schema, and to the values of a block.
  void Conform(const SchemaPointer& schema);
  [[nodiscard]] ConvertedRows Prepare(const RowBlock& block);

  // REQUIRES: the rows are of those last prepared.
  void Write(Rows rows);

  // RemoveUnnoted removes the rows that were not written since NoteRows, unless ForgetRows came
  // between.
  void NoteRows();
  void ForgetRows() { noted_.reset(); }
  void NoteUnchangedBlocks(const protocol::Blocks& blocks);  // As though they were written.
  void RemoveUnnoted();
  // The same for the table's outdated rows alone, which move to a side table.
  void SetAsideUnnoted();

  void Remove(RowSet& rows);

  // Call when the read is done.
  void RestoreCaselessKey();

  // Adds what has happened since the last call to the history, and voids the checksums and digests
  // that it may have made wrong. `covered_by` is the read whose new checkpoint covers it, if there
  // is one.
  void Record(const std::string& outcome, const std::optional<std::string>& highest_key = {},
              const std::string& covered_by = "");

  // Asks for new statistics if the table has none, or has changed much.
  void RefreshStatistics();

  [[nodiscard]] Destination& destination() { return destination_; }
  [[nodiscard]] Table& table() { return table_; }
  [[nodiscard]] const StreamSettings& settings() const { return settings_; }

 private:
  void Store(Rows rows);
  void StoreUnmatched(Rows rows);
  void AdoptKeylessRows(Rows rows);
  void FollowLayout();

  Destination& destination_;
  Database& db_;
  const singer::Time started_ = singer::Now();
  const StreamSettings settings_;
  Table table_;
  Counts counts_;
  std::int64_t rows_added_or_removed_ = 0;  // Since the statistics were last gathered.
  std::int64_t removed_ = 0;                // Up to the last Record, like the next.
  std::int64_t removed_for_limit_ = 0;
  Remover remover_;
  std::optional<RowWriter> writer_;
  std::optional<RowMatcher> matcher_;
  std::optional<RowSet> noted_;
};

}  // namespace target
