// Makes a test of each tests/cases/<topic>/<case>/steps.txt.

#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <span>

#include "common/io.h"
#include "common/text.h"
#include "tests/cases/runner.h"

namespace singer::test {
namespace {

class CaseTest : public testing::Test {
 public:
  CaseTest(std::string path, std::vector<Step> steps)
      : path_(std::move(path)), steps_(std::move(steps)) {}

  void TestBody() override {
    std::span<const Step> steps = steps_;
    std::optional<Server> own_server;
    if (steps.front().verb == "server") {
      std::vector<std::string> options = Split(steps.front().text, ' ');
      std::erase(options, "");
      own_server.emplace(options);
      steps = steps.subspan(1);
    }
    Runner runner(own_server ? *own_server : Server::Shared());
    for (const Step& step : steps) {
      const testing::ScopedTrace trace(path_.c_str(), step.line, step.verb + " " + step.argument);
      try {
        runner.Run(step);
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
      if (HasFailure()) return;
    }
  }

 private:
  std::string path_;
  std::vector<Step> steps_;
};

bool RegisterCases() {
  std::set<std::filesystem::path> files;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(SourcePath("tests/cases"))) {
    if (entry.path().filename() == "steps.txt") files.insert(entry.path());
  }
  for (const std::filesystem::path& file : files) {
    const std::string topic = file.parent_path().parent_path().filename();
    for (Variant& variant : ParseCase(ReadFile(file, "case"))) {
      if (const Step& first = variant.steps.front(); first.verb == "only") {
        if (first.text == (Server::IsMysql() ? "mariadb" : "mysql")) continue;
        variant.steps.erase(variant.steps.begin());
      }
      std::string name = file.parent_path().filename();
      if (!variant.name.empty()) name += "/" + variant.name;
      testing::RegisterTest(
          topic.c_str(), name.c_str(), nullptr, nullptr, file.c_str(), 1,
          [file, steps = variant.steps]() -> testing::Test* { return new CaseTest(file, steps); });
    }
  }
  return true;
}

const bool kCasesRegistered = RegisterCases();

}  // namespace
}  // namespace singer::test
