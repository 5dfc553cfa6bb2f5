#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.h"
#include "common/json_fwd.h"

namespace singer {

struct Flag {
  std::string name;
  std::string letter;  // Empty if there is no short form.
  std::string value;   // Its name in the help, such as FILE. Empty for a switch.
  std::string help;
  std::string setting;  // The setting that the flag overrides, if any.
};

struct Example {
  std::string purpose;
  std::string command;
};

// All that --help, --about, the man page and shell completion are made from.
struct Program {
  std::string name;
  std::string summary;
  std::string_view settings_schema;
  std::vector<std::string> capabilities;  // Meltano's words.
  std::vector<Flag> flags;                // Beside those that both programs have.
  std::vector<Example> examples;
};

class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  Arguments(const Program& program, Values values)
      : program_(program), values_(std::move(values)) {}

  [[nodiscard]] bool Has(std::string_view flag) const { return values_.contains(flag); }
  [[nodiscard]] std::vector<std::string> All(std::string_view flag) const;
  // The last value given, or nothing.
  [[nodiscard]] std::string Get(std::string_view flag) const;

  // Whether --format asks for JSON. Throws SettingsError unless it is absent, text or json.
  [[nodiscard]] bool WantsJson() const;

  // Throws SettingsError if more than one of `flags` is given.
  void RequireAtMostOne(const std::vector<std::string>& flags) const;

  // The config files, environment and flags, as MergeSettings gives them.
  [[nodiscard]] Json Settings() const;

 private:
  const Program& program_;
  Values values_;
};

// Is told of a command line that cannot be understood, and given its words.
using OnBadFlags = std::function<void(const std::vector<std::string>&, const Error&)>;

// The whole of main: parses flags, answers --help, --version and --about, sets up the log and
// signals, calls `run`, and turns an exception into one message and an exit code.
[[nodiscard]] int RunProgram(Program program, int argc, char** argv,
                             const std::function<ExitCode(const Arguments&)>& run,
                             const OnBadFlags& on_bad_flags = {});

}  // namespace singer
