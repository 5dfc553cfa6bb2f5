#pragma once

#include <optional>

#include "common/errors.h"
#include "target-sqlite/decode/messages.h"

namespace target {

// What the messages tell of the tap's own run. Only hints tell anything.
class TapRun {
 public:
  // Returns false for the first STATE of a run, even one that fails there. It is neither stored nor
  // printed, since it may lack the bookmarks.
  bool Observe(const Message& message);

  [[nodiscard]] bool silent() const { return silent_; }
  [[nodiscard]] bool open() const { return open_; }
  // Whether the tap has said that it goes on until it is stopped. Nothing if it has not said.
  [[nodiscard]] std::optional<bool> follows() const { return follows_; }

  // Whether the tap has asked for all of its tables to be loaded, or none.
  [[nodiscard]] bool all_or_none() const { return all_or_none_; }

  // Set if the tap has said that it failed.
  [[nodiscard]] const std::optional<singer::Error>& failure() const { return failure_; }

  // Call at the end of the input. Throws Error if the tap's run is still open.
  void RequireEnded() const;

 private:
  bool silent_ = true;
  bool open_ = false;
  std::optional<bool> follows_;
  bool all_or_none_ = false;
  std::optional<singer::Error> failure_;
};

}  // namespace target
