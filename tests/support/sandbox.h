#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/server.h"
#include "tests/support/sqlite.h"

namespace singer::test {

struct SyncOutcome {
  Outcome tap;  // Its `out` holds the messages that reached the target, if they were relayed.
  Outcome target;

  [[nodiscard]] bool Succeeded() const { return tap.code == 0 && target.code == 0; }
};
std::ostream& operator<<(std::ostream& stream, const SyncOutcome& outcome);

// All that one test of the pair needs: a new database, a user who has only SELECT on it, and a
// folder with tap.json, target.json and in time copy.db.
class Sandbox {
 public:
  explicit Sandbox(Server& server = Server::Shared());
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  static constexpr const char* kPassword = "Secret-4711";

  [[nodiscard]] Server& server() const { return server_; }
  [[nodiscard]] const TempFolder& folder() const { return folder_; }
  // Of both the database and the user.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string url() const;

  // As root, in the database.
  [[nodiscard]] Sql& source();
  [[nodiscard]] Sql Connect() const { return Sql(server_, name_); }
  [[nodiscard]] Sqlite Copy() const { return Sqlite(folder_ / "copy.db"); }

  // Gives the user global privileges, such as "PROCESS".
  void Grant(const std::string& privileges);
  // Restarts the server. REQUIRES: it is not the shared one.
  void RestartServer();

  // Each replaces the settings with a JSON object, laid over the `url` or `database`. A null
  // removes that.
  void ConfigureTap(const std::string& json) const;
  void ConfigureTarget(const std::string& json) const;

  // In the folder, with URL, DB, PASSWORD, PORT and SOCKET in the environment.
  [[nodiscard]] Launch Inside(std::optional<std::string> input = "",
                              Output output = Output::kCollected) const;
  [[nodiscard]] static Command Tap(const Command& flags = {});
  [[nodiscard]] static Command Target(const Command& flags = {});

  // What `target-sqlite --print-state` prints.
  [[nodiscard]] std::string State() const;

  // The README's one line, with the messages relayed so that the outcome holds them.
  SyncOutcome Sync(const Command& tap_flags = {}) const;

  // Nothing if the copy equals the source in one table, or in all base tables.
  [[nodiscard]] std::string Differences(const std::string& table,
                                        const std::string& where = "TRUE");
  [[nodiscard]] std::string Differences();

 private:
  Server& server_;
  TempFolder folder_;
  std::string name_;
  std::optional<Sql> source_;
};

}  // namespace singer::test
