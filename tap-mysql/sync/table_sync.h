#pragma once

#include <memory>

#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/output/channel.h"
#include "tap-mysql/sync/run.h"

namespace tap {

// One attempt to bring one table up to date. It is made outside any snapshot, since it may have to
// look for open transactions first.
class TableSync {
 public:
  virtual ~TableSync() = default;

  // Whether Extract runs several statements, which must see the same rows.
  [[nodiscard]] virtual bool NeedsSnapshot() const = 0;

  virtual void Extract(Connection& connection, Channel& channel) = 0;
};

// The arguments must outlive the result.
[[nodiscard]] std::unique_ptr<TableSync> PrepareFullTable(const Run& run, const Plan& plan);
[[nodiscard]] std::unique_ptr<TableSync> PrepareRange(const Run& run, const Plan& plan,
                                                      const Connection& connection);
[[nodiscard]] std::unique_ptr<TableSync> PrepareIncremental(const Run& run, const Plan& plan,
                                                            Connection& connection);

// The key that a bound means in this run. DATETIME and DATE are taken in the server's zone.
[[nodiscard]] KeyValue ResolveBound(const std::optional<Bound>& bound, const Run& run,
                                    const Plan& plan, const Connection& connection);

}  // namespace tap
