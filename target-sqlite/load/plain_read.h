#pragma once

#include "target-sqlite/load/table_load.h"
#include "target-sqlite/load/versions.h"

namespace target {

// A stream of any other tap, from its first SCHEMA to the end of the input.
// Each member REQUIRES a transaction.
class PlainRead {
 public:
  PlainRead(Destination& destination, const SchemaPointer& schema);

  // `resuming` is whether the tap's last STATE shows a load under way.
  void Write(const RowBlock& block, bool resuming);
  void Activate(std::int64_t version, bool resuming);
  void OnSchema(const SchemaPointer& schema);
  void OnState();
  void Finish();

  [[nodiscard]] TableLoad& load() { return load_; }

 private:
  void Take(VersionedLoads::Step step);

  Destination& destination_;
  TableLoad load_;
  VersionedLoads versions_;
};

}  // namespace target
