#include "tap-mysql/command.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/io.h"
#include "common/json.h"
#include "tap-mysql/inspect.h"
#include "tap-mysql/output/state_file.h"
#include "tap-mysql/sync.h"

namespace tap {
namespace {

using singer::Arguments;
using singer::ExitCode;

constexpr std::string_view kSettingsSchema =
#include "schemas/tap-config.inc"
    ;

Stay StayOf(const Arguments& arguments) {
  return arguments.Has("follow") ? Stay::kUntilStopped : Stay::kUntilCurrent;
}

Request ReadRequest(const Arguments& arguments, singer::Json settings) {
  Request request{std::move(settings), {}, std::nullopt};
  request.stay = StayOf(arguments);
  if (request.stay == Stay::kUntilStopped) {
    request.settings.emplace("replication_method", "LOG_BASED");
  }
  request.endpoint = ResolveEndpoint(request.settings);
  const std::string path = arguments.Get(arguments.Has("catalog") ? "catalog" : "properties");
  if (arguments.Has("properties") && access(arguments.Get("properties").c_str(), F_OK) != 0) {
    throw singer::SettingsError(
        "The catalog that -p names does not exist. A password goes in TAP_MYSQL_PASSWORD or "
        "~/.my.cnf.");
  }
  if (!path.empty() && !arguments.Has("discover")) {
    request.catalog =
        ParseCatalog(singer::ParseJson(singer::ReadFile(path, "catalog"), "The catalog " + path));
  }
  return request;
}

std::vector<std::string> SyncedStreams(const singer::Json& state) {
  std::vector<std::string> ids;
  for (const auto& [id, bookmark] : singer::Member(state, "bookmarks").items()) {
    if (singer::Member(bookmark, "plan").is_string()) ids.push_back(id);
  }
  return ids;
}

// A last STATE tells of the failure, so that the target fails too.
void PassOn(const singer::Error& error, Output& output) {
  try {
    output.Close(&error);
  } catch (const singer::Error&) {
    return;  // The first failure is the one to report.
  }
}

void Sync(const Arguments& arguments) {
  Output output;
  try {
    const singer::Json state =
        arguments.Has("state") ? ReadState(arguments.Get("state")) : singer::Json::object();
    output.Continue(state);
    singer::Json settings = arguments.Settings();
    output.Open(settings["hints"] == true ? Hints::kOn : Hints::kOff,
                settings["snapshot"] == "run" ? Commits::kTogether : Commits::kAsTablesEnd,
                StayOf(arguments));
    Request request = ReadRequest(arguments, std::move(settings));
    request.synced = SyncedStreams(state);
    SyncTables(request, arguments.Has("full-refresh") ? Refresh::kFull : Refresh::kChanges, output);
  } catch (const singer::Error& error) {
    PassOn(error, output);
    throw;
  }
  output.Close(nullptr);
}

}  // namespace

singer::Program DescribeProgram() {
  return {"tap-mysql",
          "Reads new and changed rows from MySQL or MariaDB, and prints Singer messages.",
          kSettingsSchema,
          {"about", "activate-version", "batch", "catalog", "discover", "log-based", "properties",
           "state", "test"},
          {{"url", "", "URL", "mysql://user@host:port/database", "url"},
           {"select", "", "GLOB", "Read these tables; ! excludes. Repeatable", "select"},
           {"catalog", "", "FILE", "A Singer catalog that selects tables and columns", ""},
           {"properties", "p", "FILE", "The old name of --catalog", ""},
           {"state", "s", "FILE", "Carry on from this state; - reads it from stdin", ""},
           {"full-refresh", "", "", "Read the selected tables whole, whatever the state says", ""},
           {"follow", "", "", "Keep running, and send changes from the binlog as they commit", ""},
           {"discover", "d", "", "Print a catalog", ""},
           {"plan", "", "", "Print how each table would be read, and why", ""},
           {"test", "", "", "Check the connection, the settings and the privileges", ""}},
          {{"Copy a database, and on every later run only what changed",
            "target-sqlite -d shop.db --print-state |\n"
            "  tap-mysql --url mysql://reader@db.example.com/shop --state - |\n"
            "  target-sqlite -d shop.db"},
           {"Keep the copy current to the second, until stopped",
            "target-sqlite -d shop.db --print-state |\n"
            "  tap-mysql --url mysql://reader@db.example.com/shop --state - --follow |\n"
            "  target-sqlite -d shop.db"},
           {"See what would be read, and what would make it cheaper",
            "tap-mysql --url mysql://reader@db.example.com/shop --select '!audit_*' --plan"},
           {"The classic Singer form",
            "tap-mysql --config tap.json --catalog catalog.json --state state.json |\n"
            "  target-sqlite --config target.json --state-out state.json"}}};
}

ExitCode RunCommand(const Arguments& arguments) {
  arguments.RequireAtMostOne({"discover", "plan", "test"});
  if (!arguments.Has("discover") && !arguments.Has("plan") && !arguments.Has("test")) {
    Sync(arguments);
    return ExitCode::kDone;
  }
  const Request request = ReadRequest(arguments, arguments.Settings());
  if (arguments.Has("test")) return TestSource(request);
  if (arguments.Has("plan")) {
    return PrintPlan(request, arguments.WantsJson() ? Format::kJson : Format::kText);
  }
  return PrintCatalog(request);
}

void PassOnBadFlags(const std::vector<std::string>& words, const singer::Error& error) {
  constexpr auto kNoSync = std::to_array<std::string_view>(
      {"--discover", "-d", "--plan", "--test", "--about", "--help", "-h", "--version"});
  if (isatty(STDOUT_FILENO) == 1 || std::ranges::find_first_of(words, kNoSync) != words.end()) {
    return;
  }
  Output output;
  PassOn(error, output);
}

}  // namespace tap
