#pragma once

#include <optional>
#include <string>

#include "target-sqlite/load/open_reads.h"
#include "target-sqlite/load/state_output.h"
#include "target-sqlite/load/tap_run.h"

namespace target {

// One run of the target: applies messages, commits when told to, and records how it all ended.
// The file is not created until there is something to put in it.
class Session {
 public:
  Session(const Settings& settings, const std::string& state_path);

  // REQUIRES: not an InputEnd.
  void Apply(const Message& message);

  // Whether the last message applied was a STATE that may be committed and is not yet.
  [[nodiscard]] bool CanCommit() const { return uncommitted_ && !applied_since_state_; }

  // Publishes the state once it is durable. REQUIRES: CanCommit().
  void Commit();

  // Call while no message comes, so that a private file is not kept from others meanwhile.
  void Idle();

  // The input has ended. Throws Error if the run is a failure all the same.
  void Finish();

  // Saves what the last STATE covered and the reason for stopping, as far as that can be done.
  void Abandon(const std::string& reason) noexcept;

  [[nodiscard]] const TapRun& tap() const { return tap_; }

 private:
  void Open();
  void ApplyState(const State& state);
  void FinishEmpty();

  const Settings& settings_;
  StateOutput output_;
  TapRun tap_;
  Refusals refusals_;
  std::optional<Destination> destination_;
  std::optional<OpenReads> reads_;
  std::optional<std::string> state_;  // The newest that is not yet published.
  bool migrated_ = false;
  bool uncommitted_ = false;
  bool applied_since_state_ = false;
  bool closed_ = false;
};

}  // namespace target
