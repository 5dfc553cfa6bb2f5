#include "tests/target/fixture.h"

#include <algorithm>
#include <numeric>
#include <sstream>

namespace singer::test {
namespace {

std::string AndThen(const std::string& members) { return members.empty() ? "" : "," + members; }

}  // namespace

std::string Line(const std::string& json) {
  std::string line = json + "\n";
  std::ranges::replace(line, '\'', '"');
  return line;
}

std::string Schema(const std::string& stream, const std::string& fields, const std::string& key,
                   const std::string& more) {
  std::string properties;
  std::istringstream words(fields);
  for (std::string word; words >> word;) {
    const std::string type = word.substr(word.find(':') + 1);
    properties += (properties.empty() ? "'" : ",'") + word.substr(0, word.find(':')) +
                  "':" + (type[0] == '{' ? type : "{'type':['null','" + type + "']}");
  }
  return Line("{'type':'SCHEMA','stream':'" + stream + "','schema':{'properties':{" + properties +
              "}" + AndThen(more) + "},'key_properties':[" + key + "]}");
}

std::string Record(const std::string& stream, const std::string& members,
                   const std::string& envelope) {
  return Line("{'type':'RECORD','stream':'" + stream + "','record':{" + members + "}" +
              AndThen(envelope) + "}");
}

std::string State(const std::string& value) {
  return Line("{'type':'STATE','value':" + value + "}");
}

std::string Activate(const std::string& stream, int version) {
  return Line("{'type':'ACTIVATE_VERSION','stream':'" + stream +
              "','version':" + std::to_string(version) + "}");
}

std::string Hinted(const std::string& fields, const std::string& key, const std::string& hints,
                   const std::string& stream) {
  return Schema(stream, fields, key,
                "'x-sync':{'id':'" + stream + "','source':'db/shop'" + AndThen(hints) + "}");
}

std::string Report(const std::string& outcome, int checkpoint, const std::string& more,
                   const std::string& id) {
  const std::string position = "'checkpoint':" + std::to_string(checkpoint) + AndThen(more);
  return State("{'bookmarks':{'" + id + "':{" + position +
               "}},'x-sync':{'version':1,'run':'open','reads':[{'id':'" + id + "','outcome':'" +
               outcome + "'," + position + "}]}}");
}

std::string Listed(const std::string& members) {
  return Line("{'type':'STATE','value':{'x-sync':{'run':'open'}},'x-sync':{'keys':[{'id':'t'," +
              members + "}]}}");
}

std::string RunState(const std::string& run, const std::string& more) {
  return State("{'x-sync':{'version':1,'run':'" + run + "'" + AndThen(more) + "}}");
}

// Like the tap's, the last STATE repeats the bookmarks of the one before it.
std::string WholeRun(const std::string& reads) {
  const std::size_t start = reads.rfind("\"bookmarks\"");
  const std::string bookmarks = start == std::string::npos
                                    ? ""
                                    : reads.substr(start, reads.find("\"x-sync\"", start) - start);
  return RunState("open") + reads + State("{" + bookmarks + "'x-sync':{'run':'complete'}}");
}

std::string Rows(const std::vector<int>& ids, const std::string& v) {
  std::string lines;
  for (const int id : ids) lines += Record("t", "'id':" + std::to_string(id) + ",'v':'" + v + "'");
  return lines;
}

std::vector<int> Range(int first, int count) {
  std::vector<int> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

bool Prints(const Process& process, const std::string& text) {
  return Eventually([&] { return process.Out().contains(text); });
}

void TargetTest::Configure(const std::string& members) {
  config_ = {"--config", folder_.Write("config.json", Line("{" + members + "}"))};
}

Command TargetTest::Target(const Command& flags) const {
  Command command = {"target-sqlite", "-d", file_};
  command.append_range(config_);
  command.append_range(flags);
  return command;
}

Outcome TargetTest::Feed(const std::string& input, const Command& flags) const {
  return RunCommand(Target(flags), {.input = input});
}

Outcome TargetTest::Load(const std::string& input, const Command& flags) const {
  Outcome outcome = Feed(input, flags);
  EXPECT_THAT(outcome, Succeeds());
  return outcome;
}

Outcome TargetTest::Sync(const std::string& fields, const std::string& key,
                         const std::string& hints, const std::string& records) {
  return Feed(WholeRun(Hinted(fields, key, hints) + records + Report("done", ++checkpoint_)));
}

std::string TargetTest::PrintState(Command flags) const {
  flags.push_back("--print-state");
  return Load("", flags).out;
}

std::string TargetTest::Query(const std::string& sql) const {
  std::string text = Sqlite(file_).Text(sql);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void TargetTest::Execute(const std::string& sql) const { Sqlite(file_).Execute(sql); }

}  // namespace singer::test
