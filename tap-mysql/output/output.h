#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/errors.h"
#include "common/json_fwd.h"
#include "tap-mysql/catalog/selection.h"
#include "tap-mysql/encode/schema_message.h"

namespace tap {

enum class Outcome { kPartial, kDone, kFailed, kSkipped };

// What became of a read. docs/hints.md has the meanings.
struct Report {
  std::string id;
  Outcome outcome = Outcome::kDone;
  std::string bookmark = {};  // JSON text. Empty leaves the bookmark as it is.
  std::optional<Checkpoint> checkpoint = {};
  KeyValue key = {};
  bool keys_listed = false;
  std::string error = {};
};

enum class Commits { kAsTablesEnd, kTogether };

// The state, and the STATE messages on stdout. Thread-safe where it says so. For the other calls a
// thread must hold the turn, which keeps the reads of several workers from interleaving.
class Output {
 public:
  // Takes the state to start from. Bookmarks of streams that are not read, and members that are not
  // ours, pass through.
  void Continue(const singer::Json& state);

  // Prints the first STATE. REQUIRES: only Continue and Close come before it.
  void Open(Hints hints, Commits commits, Stay stay);

  // Prints the last STATE. With kTogether, a failure keeps the bookmarks that were given.
  void Close(const singer::Error* failure);

  // The newest bookmark, or null. Thread-safe.
  [[nodiscard]] singer::Json BookmarkOf(const std::string& id) const;

  // Whether this run has set the bookmark. Thread-safe.
  [[nodiscard]] bool HasRenewed(const std::string& id) const;

  [[nodiscard]] std::mutex& turn() { return turn_; }
  [[nodiscard]] Hints hints() const { return hints_; }

  // Writes whole lines.
  void Write(std::string_view messages);

  // These ride on the next STATE.
  void AddReport(const Report& report);
  void AddKeys(std::string_view part);

  void PrintState();
  void PrintStateIfReportsWait();

  // Prints a STATE that has the target drop all since the previous one, and end every open read.
  // REQUIRES: no report since then has set a bookmark.
  void PrintRollback();

  // Takes back all that the run has sent. REQUIRES: its tables commit together.
  void StartOver();

  // A state holds every stream's bookmark, so with many streams one for each would swamp the rows.
  void PrintStateIfDue();

 private:
  // A hint that a STATE has only where it is true.
  enum class Flag { kNone, kFollows, kRollback };

  void Print(std::string_view run, const singer::Error* failure, Flag flag = Flag::kNone);

  Hints hints_ = Hints::kOn;
  bool holding_ = false;
  std::mutex turn_;

  std::string other_members_;
  std::map<std::string, std::string> given_;
  mutable std::mutex renewed_mutex_;
  std::map<std::string, std::string> renewed_;
  std::string syncing_;

  std::vector<std::string> reports_;
  std::string keys_;
  std::size_t state_bytes_ = 0;
  std::size_t bytes_since_state_ = 0;
  std::chrono::steady_clock::time_point state_printed_at_;
};

}  // namespace tap
