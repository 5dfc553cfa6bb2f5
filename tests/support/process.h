#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace singer::test {

// A program and its arguments. tap-mysql and target-sqlite are those of this build, or those in the
// folder that TEST_PROGRAMS names.
using Command = std::vector<std::string>;

struct Outcome {
  int code = 0;  // 128 plus the signal, if one ended the process.
  std::string out;
  std::string err;
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

enum class Output { kCollected, kPiped };

struct Launch {
  // All of stdin. Without it, stdin is a pipe for Process::Write.
  std::optional<std::string> input = "";
  // kPiped makes the process wait for Process::ReadLine, or for the process that it feeds.
  Output output = Output::kCollected;
  // The working and home folder, if not the test's own.
  std::string folder;
  // Added to the test's own, from which the settings of the programs and of MySQL are removed.
  std::map<std::string, std::string> environment;
};

// A child process, killed on destruction if it still runs.
class Process {
 public:
  explicit Process(const Command& command, const Launch& launch = {});
  // Reads the kPiped output of `feeder`, as in a shell pipeline.
  Process(const Command& command, const Launch& launch, Process& feeder);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // False if the process has stopped reading.
  bool Write(std::string_view bytes);
  void CloseInput();

  // The next line of kPiped output with its line break, or nothing at the end.
  [[nodiscard]] std::optional<std::string> ReadLine();
  void CloseOutput();

  // What has been written so far, of kCollected output and to stderr.
  [[nodiscard]] std::string Out() const;
  [[nodiscard]] std::string Err() const;

  void Signal(int signal) const;
  [[nodiscard]] bool Running() const;
  // The most resident memory so far, in bytes, or 0 once it has ended. REQUIRES: no Wait yet.
  [[nodiscard]] std::size_t PeakMemory() const;

  // Waits for the end, with stdin left as it is. A crash or a sanitizer's report fails the test.
  Outcome Wait();

 private:
  void Start(const Command& command, const Launch& launch, int input);

  int id_ = -1;
  int input_ = -1;
  int out_ = -1;
  int err_ = -1;
  std::FILE* piped_ = nullptr;
};

Outcome RunCommand(const Command& command, const Launch& launch = {});

// Runs bash without pipefail.
Outcome RunShell(const std::string& script, const Launch& launch = {});

// Whether `condition` comes to hold within a minute.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition);

}  // namespace singer::test
