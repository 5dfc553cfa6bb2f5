#pragma once

#include <cstdint>
#include <optional>

#include "tap-mysql/encode/schema_message.h"
#include "tap-mysql/output/channel.h"
#include "tap-mysql/sync/run.h"

namespace tap {

// The messages of one read of one table: its SCHEMA, its rows, and the report of its outcome.
// Whoever catches an exception from it reports the read as failed.
class Read {
 public:
  // With a `version`, each RECORD carries it and an ACTIVATE_VERSION closes the read.
  Read(const Run& run, Channel& channel, const Plan& plan, const Coverage& coverage,
       std::optional<std::int64_t> version = std::nullopt);

  void Send(Row row);

  // Sends one part of a key list, as JSON text.
  void SendKeys(std::string_view part);

  // Prints a STATE that covers the rows so far.
  void Pause(const Report& report);

  void Finish(Report report);

  // In place of Finish, for a caller that reports the outcome itself.
  void Close();

  [[nodiscard]] Hints hints() const { return channel_.hints(); }

 private:
  [[nodiscard]] bool AddToBatch(Row row);
  void FinishBatch();
  void ShowProgress();
  void PrintMetrics() const;

  const Run& run_;
  Channel& channel_;
  const Plan& plan_;
  std::optional<std::int64_t> version_;
  RecordEncoder encoder_;
  std::optional<BatchFile> batch_;
  std::uint64_t expected_rows_;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_shown_ = 0;
  bool keys_listed_ = false;
  singer::Time started_at_ = singer::Now();
};

}  // namespace tap
