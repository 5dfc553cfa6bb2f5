#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/json.h"
#include "tests/cases/steps.h"
#include "tests/support/relay.h"
#include "tests/support/sandbox.h"

namespace singer::test {

// Carries out the steps of one case. A step that does not hold fails the current test.
class Runner {
 public:
  explicit Runner(Server& server) : sandbox_(server) {}

  void Run(Step step);

 private:
  // Setting the scene.
  void RunSql(const Step& step);
  void RunSqlite(const Step& step);
  void RunScript(const Step& step);
  void Grant(const Step& step);
  void WriteFile(const Step& step);
  void PatchTap(const Step& step);
  void PatchTarget(const Step& step);
  void SetIncremental(const Step& step);
  void SetClock(const Step& step);
  void WriteCatalog(const Step& step);

  // Syncing.
  void Sync(const Step& step);
  void Start(const Step& step);
  void Finish(const Step& step);
  void Interrupt(const Step& step);

  // Checking.
  void ExpectSame(const Step& step);
  void ExpectAgreement(const Step& step);
  void ExpectDifference(const Step& step);
  void ExpectWorkaround(const Step& step);
  void RequireStream(const std::string& stream);
  void ExpectExtracted(const Step& step);
  void ExpectCount(const Step& step);
  void ExpectPrinted(const Step& step);
  void ExpectSaid(const Step& step);
  void ExpectUnsaid(const Step& step);

  [[nodiscard]] std::string Expand(std::string text) const;
  void Remember(const std::string& out, const std::string& err);

  Sandbox sandbox_;
  std::map<std::string, Sql> connections_;
  std::optional<Relay> relay_;
  Json tap_settings_ = Json::object();
  Json target_settings_ = Json::object();
  std::string messages_;  // Of the last sync.
  std::string printed_;   // The stdout or rows of the last step that has any.
  std::string said_;      // The same, and stderr.
};

}  // namespace singer::test
