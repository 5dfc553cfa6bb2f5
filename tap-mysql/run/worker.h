#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "tap-mysql/read/round.h"

// Who reads which table over which connection, and what becomes of a failure.
namespace tap {

// The tables that failed in a round. Thread-safe.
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

// Shares the tables among as many workers as the settings and the server allow. A table that fails
// goes to the failures. Throws only what ends the run: a signal, a closed pipe, or a server that
// stays away. `log_starts` has a position for each LOG_BASED table, by its id.
void ReadSideBySide(const Round& round, const std::vector<Plan>& plans,
                    std::unique_ptr<Connection> first, Failures& failures,
                    const std::map<std::string, binlog::Position>& log_starts = {});

// Reads all from one snapshot. Throws at the first failure.
void ReadTogether(const Round& round, const std::vector<Plan>& plans, Connection& connection);

}  // namespace tap
