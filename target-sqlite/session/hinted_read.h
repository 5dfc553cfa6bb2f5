#pragma once

#include "target-sqlite/rows/removal.h"
#include "target-sqlite/session/digest_keeper.h"
#include "target-sqlite/session/table_writer.h"

namespace target {

// The table is not as the read needs it, and only a whole read can go on.
class TableIsLost : public singer::Error {
 public:
  using Error::Error;
};

// A read of tap-mysql, from its SCHEMA to the STATE that reports its end. It obeys the hints.
// Each member REQUIRES a transaction.
class HintedRead : public TableWriter {
 public:
  // Throws Error if the read does not follow on from what the table holds.
  HintedRead(Destination& destination, const SchemaPointer& schema);

  void Take(const RowBlock& block);
  void AddKeys(const KeyPart& part);
  void AddDigests(const DigestPart& part);

  // Call in place of Report before the rows so far may be committed.
  void Pause();

  // REQUIRES: the outcome is partial or done.
  void Report(const protocol::Report& report);

  [[nodiscard]] const std::string& id() const { return hints_.id; }

  // How many keys the source listed and the table has not.
  [[nodiscard]] std::int64_t lacking() const { return lacking_; }

 private:
  // The copied ones. They are never committed as kDropped.
  enum class Indexes { kAsFound, kDropped, kBuilt };

  HintedRead(Destination& destination, const SchemaPointer& schema, const TableChoice& choice);

  void ReplaceChangedBlocks();
  void ApplyKeyList();
  void SaveStanding(const protocol::Checkpoint& checkpoint);
  void BuildIndexes();
  void SetIndexes(const std::vector<protocol::Index>& wanted);

  const protocol::ReadHints hints_;
  std::optional<std::int64_t> first_checkpoint_;
  std::optional<KeyList> keys_;
  std::optional<DigestKeeper> digests_;
  std::int64_t lacking_ = 0;
  bool got_keys_ = false;
  bool sets_aside_ = false;
  Indexes indexes_ = Indexes::kAsFound;
};

}  // namespace target
