#pragma once

#include <optional>
#include <string>

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/read/table_sql.h"

namespace tap {

// Finds rows that are written but not committed, by reading a range with READ UNCOMMITTED and then
// without. It takes no lock, and what it sees is never sent. The arguments must outlive it.
// REQUIRES: no snapshot is open, and the one that the rows come from begins afterwards.
class Probe {
 public:
  // kKeys reads only an index, but misses an edit that leaves the key as it was.
  enum class Depth { kKeys, kContents };

  // With a `second` endpoint, the two reads of a range run side by side.
  Probe(Connection& connection, const Plan& plan, const TableSql& table, const Endpoint* second)
      : connection_(connection), plan_(plan), table_(table), key_(plan), second_endpoint_(second) {}

  // The lowest key in [from, to) of a row that is not committed.
  [[nodiscard]] KeyValue LowestOpenKey(const KeyValue& from, const std::string& to, Depth depth);

  // The same in one scan, for a read that will send only the `swept` rows. Any other counts as not
  // committed.
  [[nodiscard]] KeyValue LowestKeyOutside(const Condition& swept, const KeyValue& from,
                                          const std::string& to, Depth depth);

 private:
  [[nodiscard]] KeyValue LowestInShare(const Condition& share, const KeyValue& from,
                                       const std::string& to, Depth depth);
  [[nodiscard]] std::int64_t RowsInDoubt(const Condition& rows, Depth depth);
  [[nodiscard]] TextRows QueryElsewhere(const std::string& sql);
  [[nodiscard]] KeyValue LowestIn(const Condition& chunk, Depth depth, const Condition& sent = {});
  [[nodiscard]] const Column* WalkingColumn() const;

  Connection& connection_;
  const Plan& plan_;
  const TableSql& table_;
  ReplicationKeySql key_;
  const Endpoint* second_endpoint_;
  std::optional<Connection> second_;
};

// True only if no transaction on the server has written a row. It can tell with the PROCESS
// privilege, and at most ten times a second.
[[nodiscard]] bool NoWriterIsOpen(Connection& connection);

}  // namespace tap
