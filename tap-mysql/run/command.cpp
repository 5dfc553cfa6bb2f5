#include "tap-mysql/run/command.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "tap-mysql/output/batch_file.h"
#include "tap-mysql/run/inspect.h"
#include "tap-mysql/run/rounds.h"

namespace tap {
namespace {

using singer::Arguments;
using singer::ExitCode;

constexpr std::string_view kSettingsSchema =
#include "schemas/tap-config.inc"
    ;

// A last STATE tells of the failure, so that the target fails too.
void PassOn(const singer::Error& error, Output& output) {
  try {
    output.Close(&error);
  } catch (const singer::Error&) {
    return;  // The first failure is the one to report.
  }
}

void Sync(const Arguments& arguments) {
  BookmarkStore bookmarks;
  Output output(bookmarks);
  try {
    if (arguments.Has("state")) {
      bookmarks.ReadState(arguments.Get("state"),
                          arguments.Has("full-refresh") ? Refresh::kFull : Refresh::kChanges);
    }
    const singer::Json given = arguments.Settings();
    output.Open(ReadDelivery(arguments, given));
    const Settings settings = ReadSettings(arguments, given);
    if (settings.batches) CreateBatchFolder(*settings.batches);
    RunRounds(settings, bookmarks, output);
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
           {"key", "", "COLUMN", "Use this replication key for every table that has it", "key"},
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
           {"The same with no scan, where every change moves updated_at",
            "target-sqlite -d shop.db --print-state |\n"
            "  tap-mysql --url mysql://reader@db.example.com/shop --state - --key updated_at |\n"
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
  const Settings settings = ReadSettings(arguments, arguments.Settings());
  if (arguments.Has("test")) return TestSource(settings);
  if (arguments.Has("plan")) {
    return PrintPlan(settings, arguments.WantsJson() ? Format::kJson : Format::kText);
  }
  return PrintCatalog(settings);
}

void PassOnBadFlags(const std::vector<std::string>& words, const singer::Error& error) {
  constexpr auto kNoSync = std::to_array<std::string_view>(
      {"--discover", "-d", "--plan", "--test", "--about", "--help", "-h", "--version"});
  if (isatty(STDOUT_FILENO) == 1 || std::ranges::find_first_of(words, kNoSync) != words.end()) {
    return;
  }
  BookmarkStore none;
  Output output(none);
  PassOn(error, output);
}

}  // namespace tap
