#pragma once

#include "target-sqlite/load/key_list.h"
#include "target-sqlite/load/table_load.h"

namespace target {

// A read of tap-mysql, from its SCHEMA to the STATE that reports its end. It obeys the hints.
// Each member REQUIRES a transaction.
class HintedRead {
 public:
  // Throws Error if the read does not follow on from what the table holds.
  HintedRead(Destination& destination, const SchemaPointer& schema);

  void Write(const RowBlock& block);
  void AddKeys(const KeyPart& part);

  // Call in place of Report before the rows so far may be committed.
  void Pause();

  // REQUIRES: the outcome is partial or done.
  void Report(const ReadReport& report);

  [[nodiscard]] TableLoad& load() { return load_; }
  [[nodiscard]] const std::string& id() const { return hints_.id; }

  // How many keys the source listed and the table has not.
  [[nodiscard]] std::int64_t lacking() const { return lacking_; }

 private:
  // The copied ones. They are never committed as kDropped.
  enum class Indexes { kAsFound, kDropped, kBuilt };

  void ApplyKeyList(Progress& progress);
  void BuildIndexes();
  void SetIndexes(const std::vector<IndexHint>& wanted);

  Destination& destination_;
  const ReadHints hints_;
  TableLoad load_;
  std::optional<KeyList> keys_;
  std::int64_t lacking_ = 0;
  bool got_keys_ = false;
  bool sets_aside_ = false;
  Indexes indexes_ = Indexes::kAsFound;
};

}  // namespace target
