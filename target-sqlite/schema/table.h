#pragma once

#include <utility>

#include "target-sqlite/decode/messages.h"
#include "target-sqlite/schema/directory.h"
#include "target-sqlite/schema/layout.h"
#include "target-sqlite/schema/rebuild.h"

namespace target {

// A stream's table, kept fit for its rows. Each change of the table changes the layout, and so
// voids the statements that were made from it.
class Table {
 public:
  // Writes nothing yet.
  Table(Database& db, const Settings& settings, TableDirectory& directory, TableChoice choice)
      : db_(db),
        settings_(settings),
        directory_(directory),
        has_stale_entry_(choice.has_stale_entry),
        entry_(choice.entry),
        saved_(choice.continued ? std::optional(std::move(choice.entry)) : std::nullopt) {}

  // Creates or changes the table to suit the schema.
  void Conform(SchemaPointer schema, OldRows old_rows);

  // Adds the exact columns that these rows need. Returns whether there were any.
  bool AddExactColumnsFor(Rows rows);

  // Takes the type from each column that would alter one of these values, and makes the key compare
  // bytes if it would take two rows for one. Returns whether anything changed.
  // REQUIRES: the rows are converted.
  bool MakeRoomFor(Rows rows);

  // Lets the key ignore case again if the rows that clashed are gone. Returns whether it did.
  bool RestoreCaselessKey();

  // Adds the column that marks rows as gone. REQUIRES: the layout has none.
  void AddMark();

  // Finds out anew whether the table has triggers. This voids no statement.
  void LookForTriggers() { layout_.has_triggers = directory_.HasTriggers(entry_.name); }

  // Whether the table was created or rebuilt since the last call, and so has no statistics.
  [[nodiscard]] bool TakeIsFresh() { return std::exchange(fresh_, false); }

  // As OutdatedRows found it when the table last conformed.
  [[nodiscard]] const std::optional<std::string>& outdated_rows() const { return outdated_rows_; }

  [[nodiscard]] const SchemaPointer& schema() const { return schema_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }

  // Changes to it reach the ledger with SaveEntry.
  [[nodiscard]] TableEntry& entry() { return entry_; }
  void SaveEntry();

 private:
  // Says what the new layout has decided that its user may not expect.
  void LogNames(const TableInfo& stored) const;

  [[nodiscard]] std::optional<std::vector<ForeignKey>> WantedForeignKeys();

  // Completes the layout from the table as it now is.
  void Adopt(const TableInfo& stored);

  Database& db_;
  const Settings& settings_;
  TableDirectory& directory_;
  bool has_stale_entry_;
  TableEntry entry_;
  std::optional<TableEntry> saved_;
  SchemaPointer schema_;
  Layout layout_;
  bool fresh_ = false;
  std::optional<std::string> outdated_rows_;
};

}  // namespace target
