#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/sqlite.h"

// Messages are written with ' for ", and each helper returns whole lines.
namespace singer::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

[[nodiscard]] std::string Line(const std::string& json);

// `fields` is like "id:integer v:string", where a type may be a schema in braces without spaces.
// `key` is the inside of a JSON array, and `more` is further members of the schema.
[[nodiscard]] std::string Schema(const std::string& stream, const std::string& fields,
                                 const std::string& key = "'id'", const std::string& more = "");
[[nodiscard]] std::string Record(const std::string& stream, const std::string& members,
                                 const std::string& envelope = "");
[[nodiscard]] std::string State(const std::string& value);
[[nodiscard]] std::string Activate(const std::string& stream, int version);

// The messages of tap-mysql, for one stream `t` unless another is named.
[[nodiscard]] std::string Hinted(const std::string& fields, const std::string& key,
                                 const std::string& hints, const std::string& stream = "t");
[[nodiscard]] std::string Report(const std::string& outcome, int checkpoint,
                                 const std::string& more = "", const std::string& id = "t");
[[nodiscard]] std::string Listed(const std::string& members);
[[nodiscard]] std::string RunState(const std::string& run, const std::string& more = "");
[[nodiscard]] std::string WholeRun(const std::string& reads);

// Records of `t` with the fields id and v.
[[nodiscard]] std::string Rows(const std::vector<int>& ids, const std::string& v = "a");

[[nodiscard]] std::vector<int> Range(int first, int count);

// Whether the process comes to print the text.
[[nodiscard]] bool Prints(const Process& process, const std::string& text);

inline const Launch kLive = {.input = std::nullopt};
inline const std::string kIdAndV = "id:integer v:string";
inline const std::string kWholeTable = "'covers':'all','prune':true";

MATCHER_P2(Fails, code, text, "") { return arg.code == code && arg.err.contains(text); }
MATCHER(Succeeds, "") { return arg.code == 0; }

class TargetTest : public ::testing::Test {
 protected:
  // The members of the config of all later commands.
  void Configure(const std::string& members);

  [[nodiscard]] Command Target(const Command& flags = {}) const;
  Outcome Feed(const std::string& input, const Command& flags = {}) const;

  // Fails the test unless the run succeeds.
  Outcome Load(const std::string& input, const Command& flags = {}) const;

  // A whole run with one read of `t`.
  Outcome Sync(const std::string& fields, const std::string& key, const std::string& hints,
               const std::string& records);

  [[nodiscard]] std::string PrintState(Command flags = {}) const;

  // Rows are joined by spaces.
  [[nodiscard]] std::string Query(const std::string& sql) const;
  void Execute(const std::string& sql) const;

  TempFolder folder_;
  std::string file_ = folder_ / "copy.db";
  Command config_;
  int checkpoint_ = 0;
};

}  // namespace singer::test
