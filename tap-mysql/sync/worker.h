#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/output/channel.h"
#include "tap-mysql/sync/run.h"
#include "tap-mysql/sync/table_sync.h"

namespace tap {

// The connection was lost or a table was altered, while all were read from one snapshot.
class SnapshotLost : public singer::Error {
 public:
  explicit SnapshotLost(const std::string& message) : Error(message, singer::ExitCode::kRetry) {}
};

// The tables that failed in a run. Thread-safe.
class Failures {
 public:
  // Logs the error.
  void Add(const std::string& id, const singer::Error& error);

  [[nodiscard]] bool empty() const;
  [[nodiscard]] bool Has(const std::string& id) const;

  // Throws one error for them all, which asks for a retry only if each of them does.
  void ThrowIfAny() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> ids_;
  singer::ExitCode code_ = singer::ExitCode::kDone;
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

// Shares the tables among as many workers as the settings and the server allow.
void SyncSideBySide(const Run& run, const std::vector<Plan>& plans,
                    std::unique_ptr<Connection> first, Failures& failures,
                    const Preparer& prepare = PrepareByMethod);

}  // namespace tap
