#include "target-sqlite/program.h"

#include <filesystem>

#include "common/io.h"
#include "common/json.h"
#include "target-sqlite/decode/input.h"
#include "target-sqlite/ledger/status.h"
#include "target-sqlite/schema/meltano.h"
#include "target-sqlite/session/session.h"
#include "target-sqlite/session/states.h"
#include "target-sqlite/settings.h"
#include "target-sqlite/sqlite/database.h"
#include "target-sqlite/verify/verify.h"

namespace target {
namespace {

constexpr std::string_view kSettingsSchema =
#include "schemas/target-config.inc"
    ;

void RequireFile(const Settings& settings) {
  if (!std::filesystem::exists(settings.database)) {
    throw singer::Error("There is no file " + settings.database +
                        ". Run a sync first, or correct --database.");
  }
}

}  // namespace

singer::Program Describe() {
  return {.name = "target-sqlite",
          .summary = "Stores the Singer messages on standard input in a SQLite file",
          .settings_schema = kSettingsSchema,
          .capabilities = {"about", "batch", "activate-version", "soft-delete", "hard-delete",
                           "datatype-failsafe", "structured-logging"},
          .flags = {{"database", "d", "PATH", "The SQLite file", "database"},
                    {"input", "", "FILE", "Read messages from a file", ""},
                    {"print-state", "", "", "Print the state that the next run starts from", ""},
                    {"state-out", "", "FILE", "Also save each committed state in a file", ""},
                    {"state-id", "", "NAME", "Which of the file's states to use", "state_id"},
                    {"status", "", "", "Show the tables' freshness and the recent runs", ""},
                    {"verify", "", "", "Compare the input with the file, and write nothing", ""}},
          .examples = {
              {"Copy a database, and keep the copy current",
               "target-sqlite -d shop.db --print-state | tap-mysql --url mysql://reader@db/shop "
               "--state - | target-sqlite -d shop.db"},
              {"Load any tap, with the state in a file",
               "tap-other --config tap.json | target-sqlite -d data.db --state-out state.json"},
              {"Check the copy against its source",
               "tap-mysql --url mysql://reader@db/shop --full-refresh | target-sqlite -d shop.db "
               "--verify"},
              {"See how fresh each table is", "target-sqlite -d shop.db --status"}}};
}

singer::ExitCode Run(const singer::Arguments& arguments) {
  arguments.RequireAtMostOne({"print-state", "status", "verify", "state-out"});
  arguments.RequireAtMostOne({"print-state", "status", "input"});
  const ReportFormat format = arguments.WantsJson() ? ReportFormat::kJson : ReportFormat::kText;
  Settings settings = ReadSettings(arguments.Settings());
  ConfigureSqlite();
  settings.database = FileToContinue(settings);

  if (arguments.Has("print-state")) {
    singer::WriteStdout(ResumeState(settings) + "\n");
    return singer::ExitCode::kDone;
  }
  if (arguments.Has("status")) {
    RequireFile(settings);
    Database db(settings.database, Access::kRead, settings.busy_timeout);
    singer::WriteStdout(Status(db, format));
    return singer::ExitCode::kDone;
  }
  Input input(arguments.Get("input"));
  if (arguments.Has("verify")) {
    RequireFile(settings);
    return Verify(settings, input, format);
  }
  StoreInput(settings, input, arguments.Get("state-out"));
  return singer::ExitCode::kDone;
}

}  // namespace target
