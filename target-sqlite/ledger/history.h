#pragma once

#include <optional>
#include <string>

#include "common/time.h"
#include "target-sqlite/sqlite/database.h"

namespace target {

struct Counts {
  std::int64_t received = 0;
  std::int64_t inserted = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
  std::int64_t deleted = 0;
};

struct TableEvent {
  std::string stream;
  std::optional<std::string> table;
  singer::Time started;
  std::string outcome;
  Counts counts = {};  // Since the stream's last event.
  std::optional<std::string> highest_key = {};
  std::optional<std::string> message = {};
};

// One run's record. It is kept in the file alone, so a rollback takes back the counts as well.
class History {
 public:
  History(Database& db, std::string state_id, singer::Time started)
      : db_(db), state_id_(std::move(state_id)), started_(started) {}

  // Call at the start of each transaction, before the other members.
  void Enter();

  // Changes with each transaction of this run. Nothing if the file has no record of the run.
  [[nodiscard]] std::optional<std::string> Stamp() const;

  void Add(const TableEvent& event);

  // How many rows this run has removed from the stream's table, as far as was added.
  [[nodiscard]] std::int64_t Deleted(const std::string& stream) const;

  // Also drops the oldest history.
  void Close(const std::string& outcome, const std::optional<std::string>& message);

  // Logs what changed in each table.
  void LogSummary() const;

 private:
  Database& db_;
  std::string state_id_;
  singer::Time started_;
  std::int64_t run_ = 0;
};

}  // namespace target
