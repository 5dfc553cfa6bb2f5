#include "target-sqlite/session/states.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "common/errors.h"
#include "common/io.h"
#include "common/text.h"
#include "target-sqlite/decode/json_text.h"
#include "target-sqlite/ledger/bookmarks.h"
#include "target-sqlite/ledger/digests.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/schema/directory.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {

StateOutput::StateOutput(const std::string& path, const std::string& database) {
  namespace fs = std::filesystem;
  if (path.empty()) return;
  path_ = fs::weakly_canonical(fs::absolute(path));
  if ((fs::exists(path_) && !fs::is_regular_file(path_)) ||
      !fs::is_directory(path_.parent_path()) ||
      path_ == fs::weakly_canonical(fs::absolute(database))) {
    throw singer::SettingsError(
        "--state-out needs an ordinary file of its own, in a folder that exists.");
  }
}

void StateOutput::Publish(const std::string& value) const {
  const std::string line = value + "\n";
  if (!path_.empty()) {
    const std::string draft = fmt::format("{}.{}.tmp", path_.string(), getpid());
    const singer::Descriptor file(
        open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    errno = file.get() < 0 ? errno : ENOSPC;  // A short write sets none.
    if (file.get() < 0 || write(file.get(), line.data(), line.size()) != std::ssize(line) ||
        fsync(file.get()) != 0 || rename(draft.c_str(), path_.c_str()) != 0) {
      const std::string reason = std::strerror(errno);
      unlink(draft.c_str());
      throw singer::Error(fmt::format("Cannot save the state in {}: {}.", path_.string(), reason));
    }
  }
  if (isatty(STDOUT_FILENO) != 1) singer::WriteStdout(line);
}

std::string ResumeState(const Settings& settings) {
  if (!std::filesystem::exists(settings.database)) return "{}";
  Database db(settings.database, Access::kRead, settings.busy_timeout);
  const auto state = HasLedger(db) ? FindState(db, settings.state_id) : std::nullopt;
  if (!state) return "{}";

  std::map<std::string, LoadMethod> sound_tables;
  std::map<std::string, bool> stream_is_sound;
  TableDirectory directory(db, settings);
  for (const TableEntry& entry : AllTables(db)) {
    const StreamSettings chosen = settings.For(entry.stream);
    const bool sound = directory.CanGoOn(entry) && chosen.load_method != LoadMethod::kOverwrite &&
                       SameName(chosen.table.value_or(entry.name), entry.name);
    if (sound) sound_tables[singer::Lower(entry.name)] = chosen.load_method;
    if (sound || entry.state_id == settings.state_id) stream_is_sound[entry.stream] |= sound;
  }
  // A bookmark that no read has tied to a table is taken to be named for its stream.
  const auto is_broken = [&](const std::string& id) {
    return stream_is_sound.contains(id) && !stream_is_sound[id];
  };
  if (!HasHints(*state)) {
    JsonMembers bookmarks = SplitObject(MemberText(*state, "bookmarks"));
    const bool any =
        std::erase_if(bookmarks, [&](const auto& each) { return is_broken(each.first); }) > 0;
    return any ? WithMember(*state, "bookmarks", JoinObject(bookmarks)) : *state;
  }
  if (IsFormat1(db)) BorrowFormat1Bookmarks(db);
  const Bookmarks bookmarks(db, settings.state_id);
  std::map<std::string, std::string> digests;
  for (const std::string& id : bookmarks.IdsWithTables()) digests[id] = "null";
  const auto is_sound = [&](const std::string& table) {
    return sound_tables.contains(singer::Lower(table));
  };
  const std::string resumed =
      bookmarks.Assemble(*state, [&](const auto& id, const auto& tables, const auto& text) {
        if (tables.empty()) {
          return !is_broken(id) && !singer::ParseInteger(MemberText(text, "checkpoint"));
        }
        if (!std::ranges::all_of(tables, is_sound)) return false;
        digests.erase(id);
        const bool upserts =
            tables.size() == 1 && sound_tables[singer::Lower(tables[0])] == LoadMethod::kUpsert;
        if (auto kept = upserts ? SoundDigests(db, tables[0]) : std::nullopt) {
          digests[id] = std::move(*kept);
        }
        return true;
      });
  return WithMember(resumed, "x-sync",
                    WithMember(MemberText(resumed, "x-sync"), "digests",
                               JoinObject({digests.begin(), digests.end()})));
}

}  // namespace target
