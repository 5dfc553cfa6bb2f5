#pragma once

#include "target-sqlite/session/table_writer.h"

namespace target {

// Decides when another tap's ACTIVATE_VERSION may remove rows: only when it closes a load of a new
// version that this run has seen from its first row. Some taps send it before the rows, some after
// every incremental read, and some resume an interrupted load under a new version.
class VersionedLoads {
 public:
  enum class Step {
    kNothing,
    kBegin,       // A whole load begins: note its rows from here on.
    kAbandon,     // Stop noting rows.
    kReplace,     // Remove the rows that were not noted.
    kReplaceAll,  // An empty load was opened and closed.
  };

  explicit VersionedLoads(VersionHistory& history) : history_(history) {}

  // `resuming` is whether the tap's last STATE shows a load under way.
  [[nodiscard]] Step OnRecord(std::int64_t version, bool resuming);
  [[nodiscard]] Step OnActivate(std::int64_t version, bool resuming);
  void OnSchema();
  void OnState();
  void OnUnversionedRecord();

 private:
  [[nodiscard]] bool IsFreshStart(std::int64_t version, bool resuming) const;

  VersionHistory& history_;
  std::optional<std::int64_t> open_;       // The version of the records now coming.
  std::optional<std::int64_t> announced_;  // Activated with no records before it.
  bool whole_ = false;
  bool sent_unnoted_ = false;  // This run has sent rows that belong to no load.
};

// A stream of any other tap, from its first SCHEMA to the end of the input.
// Each member REQUIRES a transaction.
class PlainRead : public TableWriter {
 public:
  PlainRead(Destination& destination, const SchemaPointer& schema);

  // `resuming` is whether the tap's last STATE shows a load under way.
  void Take(const RowBlock& block, bool resuming);
  void Activate(std::int64_t version, bool resuming);
  void OnSchema(const SchemaPointer& schema);
  void OnState();
  void Finish();

 private:
  void Follow(VersionedLoads::Step step);

  VersionedLoads versions_;
};

}  // namespace target
