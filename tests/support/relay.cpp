#include "tests/support/relay.h"

#include <csignal>
#include <stdexcept>

#include "common/json.h"
#include "common/text.h"

namespace singer::test {
namespace {

// The tap names a message's type first, which spares the tests from parsing every row.
bool HasType(std::string_view line, std::string_view type) {
  return line.starts_with(R"({"type":")" + std::string(type));
}

Command TapWithState(Command flags) {
  flags.insert(flags.end(), {"--state", "-"});
  return Sandbox::Tap(flags);
}

}  // namespace

Relay::Relay(const Sandbox& sandbox, Command tap_flags)
    : tap_(TapWithState(std::move(tap_flags)), sandbox.Inside(sandbox.State(), Output::kPiped)),
      target_(Sandbox::Target(), sandbox.Inside(std::nullopt)) {}

std::string Relay::PassLine() {
  std::string line = tap_.ReadLine().value_or("");
  if (!target_.Write(line)) return "";
  passed_ += line;
  return line;
}

std::string Relay::PassThrough(std::string_view type) {
  for (std::string line = PassLine(); !line.empty(); line = PassLine()) {
    if (HasType(line, type)) return line;
  }
  throw std::runtime_error("The sync ended before the expected " + std::string(type) + ".\n" +
                           tap_.Err() + target_.Err());
}

void Relay::PassRecords(int count) {
  for (int i = 0; i < count; ++i) PassThrough("RECORD");
}

void Relay::PassCommit() {
  const std::string state = Dump(Member(ParseJson(PassThrough("STATE"), "a STATE"), "value"));
  if (!Eventually([&] { return target_.Out().ends_with(state + "\n"); })) {
    throw std::runtime_error("The target did not print " + state + "\n" + target_.Err());
  }
}

SyncOutcome Relay::Finish() {
  while (!PassLine().empty()) continue;
  tap_.CloseOutput();
  target_.CloseInput();
  SyncOutcome outcome = {tap_.Wait(), target_.Wait()};
  outcome.tap.out = std::move(passed_);
  return outcome;
}

SyncOutcome Relay::Kill() {
  tap_.Signal(SIGKILL);
  target_.Signal(SIGKILL);
  tap_.CloseOutput();
  return Finish();
}

std::vector<std::string> RecordsOf(const std::string& messages, const std::string& stream) {
  const std::string member = R"("stream":)" + Dump(stream);
  std::vector<std::string> records = Split(messages, '\n');
  std::erase_if(records, [&](const std::string& line) {
    return !HasType(line, "RECORD") || !line.contains(member);
  });
  return records;
}

std::vector<std::string> ValuesOf(const std::string& messages, const std::string& stream,
                                  const std::string& column) {
  std::vector<std::string> values;
  for (const std::string& line : RecordsOf(messages, stream)) {
    const Json value = ParseJson(line, "a RECORD").at("record").at(column);
    values.push_back(value.is_null() ? "null" : TextOf(value));
  }
  return values;
}

}  // namespace singer::test
