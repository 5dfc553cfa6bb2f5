#pragma once

#include <cstdint>
#include <optional>

#include "tap-mysql/encode/messages.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/output/batch_file.h"
#include "tap-mysql/read/round.h"

namespace tap {

inline const protocol::ReadHints kWholeTable = {.covers = protocol::Covers::kAll, .prune = true};

// The messages of one read of one table: its SCHEMA, its rows, and the report of its outcome.
// Whoever catches an exception from it reports the read as failed.
class Read {
 public:
  // With a `version`, each RECORD carries it and an ACTIVATE_VERSION closes the read.
  Read(const Round& round, Channel& channel, const Plan& plan, const protocol::ReadHints& hints,
       std::optional<std::int64_t> version = std::nullopt);

  void Send(Row row);

  // Sends one part of a key list, as JSON text.
  void SendKeys(std::string_view part);

  // Prints a STATE that covers the rows so far, if one is due.
  void Pause(const Update& update);

  // From now on other workers' reads wait for this one to end.
  void TakeTurn() { channel_.Flush(); }

  void Finish(Update update);

  // In place of Finish, for a caller that reports the outcome itself.
  void Close();

  [[nodiscard]] const Round& round() const { return round_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  [[nodiscard]] bool AddToBatch(Row row);
  void FinishBatch();
  void ShowProgress();
  void PrintMetrics() const;

  const Round& round_;
  Channel& channel_;
  const Plan& plan_;
  std::optional<std::int64_t> version_;
  RecordEncoder encoder_;
  const bool in_batches_;
  std::optional<BatchFile> batch_;
  std::uint64_t expected_rows_;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_shown_ = 0;
  bool keys_listed_ = false;
  singer::Time started_at_ = singer::Now();
};

}  // namespace tap
