#pragma once

#include <string>
#include <vector>

#include "tests/support/process.h"
#include "tests/support/sandbox.h"

namespace singer::test {

// A sync in progress, with the test standing in the pipe. The tap gets no further than its buffers
// allow until the test passes its messages on, so a fault can strike at a chosen row.
class Relay {
 public:
  explicit Relay(const Sandbox& sandbox, Command tap_flags = {});

  [[nodiscard]] Process& tap() { return tap_; }
  [[nodiscard]] Process& target() { return target_; }

  // Passes messages on until `count` more RECORDs have gone by. Throws if the tap ends first.
  void PassRecords(int count);

  // Passes messages on through the next STATE, and waits until the target has printed it.
  void PassCommit();

  // Passes the rest on, ends the target's input, and waits for both.
  SyncOutcome Finish();

  // kill -9 of both.
  SyncOutcome Kill();

 private:
  // The line, or nothing if either process has closed the pipe.
  std::string PassLine();
  std::string PassThrough(std::string_view type);

  Process tap_;
  Process target_;
  std::string passed_;
};

// The RECORD lines of a stream among the tap's messages.
[[nodiscard]] std::vector<std::string> RecordsOf(const std::string& messages,
                                                 const std::string& stream);

// The value of a column in each of those records.
[[nodiscard]] std::vector<std::string> ValuesOf(const std::string& messages,
                                                const std::string& stream,
                                                const std::string& column);

}  // namespace singer::test
