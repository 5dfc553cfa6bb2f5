#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/output/channel.h"
#include "tap-mysql/sync/failures.h"
#include "tap-mysql/sync/run.h"
#include "tap-mysql/sync/table_sync.h"

namespace tap {

// The connection was lost or a table was altered, while all were read from one snapshot.
class SnapshotLost : public singer::Error {
 public:
  explicit SnapshotLost(const std::string& message) : Error(message, singer::ExitCode::kRetry) {}
};

using Preparer = std::function<std::unique_ptr<TableSync>(const Run&, const Plan&, Connection&)>;

// For INCREMENTAL and FULL_TABLE.
[[nodiscard]] std::unique_ptr<TableSync> PrepareByMethod(const Run& run, const Plan& plan,
                                                         Connection& connection);

// Reads tables one after another over one connection, which it renews when it is lost.
class Worker {
 public:
  Worker(const Run& run, Failures& failures, std::unique_ptr<Connection> connection,
         Preparer prepare = PrepareByMethod);

  // A table that fails goes to the failures. Throws only what ends the run: a signal, a closed
  // pipe, or a server that stays away.
  void Sync(const Plan& plan);

  // Reads all from one snapshot. Throws at the first failure.
  void SyncTogether(const std::vector<Plan>& plans);

 private:
  void Attempt(const Plan& plan);
  [[nodiscard]] bool SkipIfNotDue(const Plan& plan);

  const Run& run_;
  Failures& failures_;
  std::unique_ptr<Connection> connection_;
  Preparer prepare_;
  Channel channel_;
};

}  // namespace tap
