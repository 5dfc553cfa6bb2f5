#include "tests/support/sandbox.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "common/json.h"
#include "tests/support/compare.h"
#include "tests/support/relay.h"

namespace singer::test {
namespace {

std::string LaidOver(const char* name, const std::string& value, const std::string& json) {
  Json settings = Json::object();
  settings[name] = value;
  settings.merge_patch(ParseJson(json, "the test's settings"));
  return Dump(settings);
}

Command Followed(Command command, const Command& flags) {
  command.append_range(flags);
  return command;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const SyncOutcome& outcome) {
  return stream << "tap: exit code " << outcome.tap.code << "\n"
                << outcome.tap.err << "target: exit code " << outcome.target.code << "\n"
                << outcome.target.err;
}

Sandbox::Sandbox(Server& server)
    : server_(server), name_(fmt::format("db{:08x}", std::random_device()())) {
  Sql(server_).Execute(
      fmt::format("CREATE DATABASE {0} CHARACTER SET utf8mb4; CREATE USER {0} IDENTIFIED BY '{1}';"
                  "GRANT SELECT ON {0}.* TO {0}",
                  name_, kPassword));
  ConfigureTap("{}");
  ConfigureTarget("{}");
}

Sandbox::~Sandbox() {
  source_.reset();
  try {
    Sql(server_).Execute(
        fmt::format("SET lock_wait_timeout = 1; DROP USER {0}; DROP DATABASE {0}", name_));
  } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch)
    // The test stopped the server or left a transaction open. Both go with the server's folder.
  }
}

std::string Sandbox::url() const {
  return fmt::format("mysql://{0}:{1}@127.0.0.1:{2}/{0}", name_, kPassword, server_.port());
}

Sql& Sandbox::source() { return source_ ? *source_ : source_.emplace(server_, name_); }

void Sandbox::Grant(const std::string& privileges) {
  source().Execute(fmt::format("GRANT {} ON *.* TO {}", privileges, name_));
}

void Sandbox::RestartServer() {
  source_.reset();
  server_.Stop();
  server_.Start();
}

void Sandbox::ConfigureTap(const std::string& json) const {
  folder_.Write("tap.json", LaidOver("url", url(), json));
}

void Sandbox::ConfigureTarget(const std::string& json) const {
  folder_.Write("target.json", LaidOver("database", "copy.db", json));
}

Launch Sandbox::Inside(std::optional<std::string> input, Output output) const {
  return {.input = std::move(input),
          .output = output,
          .folder = folder_.path(),
          .environment = {{"URL", url()},
                          {"DB", name_},
                          {"PASSWORD", kPassword},
                          {"PORT", server_.port()},
                          {"SOCKET", server_.socket()}}};
}

Command Sandbox::Tap(const Command& flags) {
  return Followed({"tap-mysql", "--config", "tap.json"}, flags);
}

Command Sandbox::Target(const Command& flags) {
  return Followed({"target-sqlite", "--config", "target.json"}, flags);
}

std::string Sandbox::State() const {
  const Outcome outcome = RunCommand(Target({"--print-state"}), Inside());
  EXPECT_EQ(outcome.code, 0) << outcome;
  return outcome.out;
}

SyncOutcome Sandbox::Sync(const Command& tap_flags) const {
  return Relay(*this, tap_flags).Finish();
}

std::string Sandbox::Differences(const std::string& table, const std::string& where) {
  Sqlite copy = Copy();
  return test::Differences(source(), copy, {table, where});
}

std::string Sandbox::Differences() {
  const std::vector<std::string> tables = source().Lines(
      "SELECT table_name FROM information_schema.tables "
      "WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')");
  if (tables.empty()) return "The source has no table to compare.";
  std::string text;
  for (const std::string& table : tables) text += Differences(table);
  return text;
}

}  // namespace singer::test
