#pragma once

#include <optional>
#include <string>

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/read/table_sql.h"

namespace tap {

// Finds rows that are written but not committed, by reading a range with READ UNCOMMITTED and then
// without. It takes no lock, and what it sees is never sent. The arguments must outlive it.
// REQUIRES: `dirty` has no snapshot. That which the rows come from is open on `clean`, or begins
// afterwards.
class Probe {
 public:
  // kKeys reads only an index, but misses an edit that leaves the key as it was.
  enum class Depth { kKeys, kContents };

  // If the two connections differ, the two reads of a range run side by side.
  Probe(Connection& dirty, Connection& clean, const Plan& plan, const TableSql& table)
      : dirty_(dirty), clean_(clean), plan_(plan), table_(table), key_(plan) {}

  // The lowest key in [from, to) of a row that is not committed.
  [[nodiscard]] KeyValue LowestOpenKey(const KeyValue& from, const std::string& to, Depth depth);

  // The same in one scan, where `swept` names all the committed rows of that range.
  [[nodiscard]] KeyValue LowestKeyOutside(const Condition& swept, const KeyValue& from,
                                          const std::string& to, Depth depth);

 private:
  [[nodiscard]] KeyValue LowestInShare(const Condition& share, const KeyValue& from,
                                       const std::string& to, Depth depth);
  [[nodiscard]] std::int64_t RowsInDoubt(const Condition& rows, Depth depth);
  [[nodiscard]] KeyValue LowestIn(const Condition& chunk, Depth depth, const Condition& sent = {});
  [[nodiscard]] const Column* WalkingColumn() const;

  Connection& dirty_;
  Connection& clean_;
  const Plan& plan_;
  const TableSql& table_;
  ReplicationKeySql key_;
};

// True only if no transaction on the server has written a row. It can tell with the PROCESS
// privilege, and at most ten times a second.
[[nodiscard]] bool NoWriterIsOpen(Connection& connection);

}  // namespace tap
