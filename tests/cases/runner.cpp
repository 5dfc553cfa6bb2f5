#include "tests/cases/runner.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "common/text.h"

namespace singer::test {
namespace {

std::vector<std::string> Words(const std::string& text) {
  std::vector<std::string> words = Split(ReplaceAll(text, "\n", " "), ' ');
  std::erase(words, "");
  return words;
}

// "orders.id" as its two halves.
std::pair<std::string, std::string> SplitAtDot(const std::string& name) {
  const std::size_t dot = name.find('.');
  return {name.substr(0, dot), dot == std::string::npos ? "" : name.substr(dot + 1)};
}

Json JsonOf(const Step& step) { return ParseJson(step.text.empty() ? "{}" : step.text, "a step"); }

bool IsExitCode(int code, const std::string& expected) {
  return expected == "any" || (expected == "fails" ? code != 0 : code == std::stoi(expected));
}

Json& MetadataOf(Json& stream, const std::string& column) {
  const Json breadcrumb = column.empty() ? Json::array() : Json::array({"properties", column});
  for (Json& entry : stream["metadata"]) {
    if (entry["breadcrumb"] == breadcrumb) return entry["metadata"];
  }
  throw std::runtime_error("The catalog has no metadata at " + Dump(breadcrumb));
}

}  // namespace

void Runner::Run(Step step) {
  static const std::map<std::string, void (Runner::*)(const Step&)> kVerbs = {
      {"sql", &Runner::RunSql},
      {"sqlite", &Runner::RunSqlite},
      {"shell", &Runner::RunScript},
      {"grant", &Runner::Grant},
      {"file", &Runner::WriteFile},
      {"tap", &Runner::PatchTap},
      {"target", &Runner::PatchTarget},
      {"incremental", &Runner::SetIncremental},
      {"clock", &Runner::SetClock},
      {"catalog", &Runner::WriteCatalog},
      {"sync", &Runner::Sync},
      {"start", &Runner::Start},
      {"finish", &Runner::Finish},
      {"interrupt", &Runner::Interrupt},
      {"same", &Runner::ExpectSame},
      {"extracted", &Runner::ExpectExtracted},
      {"count", &Runner::ExpectCount},
      {"prints", &Runner::ExpectPrinted},
      {"says", &Runner::ExpectSaid},
      {"omits", &Runner::ExpectUnsaid},
      {"agree", &Runner::ExpectAgreement},
      {"differs", &Runner::ExpectDifference},
      {"instead", &Runner::ExpectWorkaround}};
  ASSERT_TRUE(kVerbs.contains(step.verb)) << "There is no such step.";
  ASSERT_THAT(step.server, testing::AnyOf("", "mysql", "mariadb"));
  if (step.server == (Server::IsMysql() ? "mariadb" : "mysql")) return;
  step.text = Expand(step.text);
  step.argument = Expand(step.argument);
  (this->*kVerbs.at(step.verb))(step);
}

std::string Runner::Expand(std::string text) const {
  for (const auto& [name, value] : sandbox_.Inside().environment) {
    text = ReplaceAll(text, "${" + name + "}", value);
  }
  return ExpandNumbers(text);
}

void Runner::Remember(const std::string& out, const std::string& err) {
  printed_ = Trim(out);
  said_ = out + err;
}

void Runner::RunSql(const Step& step) {
  Sql& sql = step.argument.empty()
                 ? sandbox_.source()
                 : connections_.try_emplace(step.argument, sandbox_.server(), sandbox_.name())
                       .first->second;
  Remember(Join(sql.Lines(step.text), "\n"), "");
}

void Runner::RunSqlite(const Step& step) { Remember(sandbox_.Copy().Text(step.text), ""); }

void Runner::RunScript(const Step& step) {
  const Outcome outcome = RunShell("set -e\n" + step.text, sandbox_.Inside());
  EXPECT_TRUE(IsExitCode(outcome.code, step.argument.empty() ? "0" : step.argument)) << outcome;
  Remember(outcome.out, outcome.err);
}

void Runner::Grant(const Step& step) { sandbox_.Grant(step.text); }

void Runner::WriteFile(const Step& step) {
  sandbox_.folder().Write(step.argument, step.text + "\n");
}

void Runner::PatchTap(const Step& step) {
  tap_settings_.update(JsonOf(step));
  sandbox_.ConfigureTap(Dump(tap_settings_));
}

void Runner::PatchTarget(const Step& step) {
  target_settings_.update(JsonOf(step));
  sandbox_.ConfigureTarget(Dump(target_settings_));
}

void Runner::SetIncremental(const Step& step) {
  const auto [table, key] = SplitAtDot(step.argument);
  Json settings = {{"replication_method", "INCREMENTAL"}, {"replication_key", key}};
  settings.update(JsonOf(step));
  tap_settings_["tables"][table] = settings;
  PatchTap({});
}

void Runner::SetClock(const Step& step) {
  const std::string statement =
      "SET timestamp = " + sandbox_.source().Text("SELECT UNIX_TIMESTAMP('" + step.text + "')");
  sandbox_.source().Execute(statement);
  tap_settings_["session_sqls"] = Json::array({statement});
  PatchTap({});
}

void Runner::WriteCatalog(const Step& step) {
  const Outcome discovery = RunCommand(Sandbox::Tap({"--discover"}), sandbox_.Inside());
  ASSERT_EQ(discovery.code, 0) << discovery;
  Json catalog = ParseJson(discovery.out, "the catalog");
  Json edits = JsonOf(step);
  for (const auto& [name, edit] : edits.items()) {
    const auto [table, column] = SplitAtDot(name);
    Json& streams = catalog["streams"];
    const auto stream = std::find_if(streams.begin(), streams.end(), [&table = table](Json& entry) {
      return entry["table_name"] == table;
    });
    ASSERT_TRUE(stream != streams.end()) << "The catalog lacks " << table;
    if (edit.contains("schema")) (*stream)["schema"]["properties"][column] = edit["schema"];
    edit.erase("schema");
    MetadataOf(*stream, column).update(edit);
  }
  sandbox_.folder().Write("catalog.json", Dump(catalog, 2));
}

void Runner::Sync(const Step& step) {
  relay_.emplace(sandbox_, Words(step.text));
  Finish(step);
}

void Runner::Start(const Step& step) {
  relay_.emplace(sandbox_, Words(step.text)).PassRecords(std::stoi(step.argument));
}

void Runner::Finish(const Step& step) {
  SyncOutcome outcome = relay_.value().Finish();
  const std::vector<std::string> codes = Words(step.argument.empty() ? "0 0" : step.argument);
  EXPECT_TRUE(IsExitCode(outcome.tap.code, codes.at(0)) &&
              IsExitCode(outcome.target.code, codes.at(1)))
      << outcome;
  Remember(outcome.target.out, outcome.tap.err + outcome.target.err);
  messages_ = std::move(outcome.tap.out);
  EXPECT_EQ((messages_ + said_).find(Sandbox::kPassword), std::string::npos);
}

void Runner::Interrupt(const Step& step) {
  Start(step);
  relay_.value().PassCommit();
  relay_.value().Kill();
}

void Runner::ExpectSame(const Step& step) {
  const std::string differences =
      step.argument.empty()
          ? sandbox_.Differences()
          : sandbox_.Differences(step.argument, step.text.empty() ? "TRUE" : step.text);
  EXPECT_TRUE(differences.empty()) << differences;
}

void Runner::ExpectAgreement(const Step& step) {
  RunSql(step);
  ExpectWorkaround(step);
}

void Runner::ExpectDifference(const Step& step) {
  RunSql(step);
  EXPECT_NE(sandbox_.Copy().Text(step.text), printed_);
}

void Runner::ExpectWorkaround(const Step& step) {
  EXPECT_NE(printed_, "");
  EXPECT_EQ(sandbox_.Copy().Text(step.text), printed_);
}

// A misspelt stream would have no rows either.
void Runner::RequireStream(const std::string& stream) {
  if (!RecordsOf(messages_, stream).empty()) return;
  EXPECT_THAT(sandbox_.source().Lines("SHOW TABLES"),
              testing::Contains(ReplaceAll(stream, sandbox_.name() + "-", "")));
}

void Runner::ExpectExtracted(const Step& step) {
  const auto [stream, column] = SplitAtDot(step.argument);
  RequireStream(stream);
  EXPECT_THAT(ValuesOf(messages_, stream, column),
              testing::UnorderedElementsAreArray(Words(step.text)));
}

void Runner::ExpectCount(const Step& step) {
  RequireStream(step.argument);
  // One number, or "least to most".
  const std::vector<std::string> bounds = Words(step.text);
  const std::size_t count = RecordsOf(messages_, step.argument).size();
  EXPECT_GE(count, std::stoul(bounds.at(0))) << said_;
  EXPECT_LE(count, std::stoul(bounds.back())) << said_;
}

void Runner::ExpectPrinted(const Step& step) { EXPECT_EQ(printed_, step.text); }

void Runner::ExpectSaid(const Step& step) {
  for (const std::string& part : Split(step.text, '\n')) {
    EXPECT_THAT(said_, testing::HasSubstr(part));
  }
}

void Runner::ExpectUnsaid(const Step& step) {
  for (const std::string& part : Split(step.text, '\n')) {
    EXPECT_THAT(said_, testing::Not(testing::HasSubstr(part)));
  }
}

}  // namespace singer::test
