#pragma once

#include <map>
#include <mutex>
#include <string>

#include "tap-mysql/settings.h"
#include "tap-mysql/state/bookmark.h"

namespace tap {

// A table that is gone keeps a bookmark of this plan, so that every run names it, and so that it is
// read whole should it come back.
inline constexpr const char* kPlanOfGone = "gone";

// Whether full_refresh_every asks for a whole read in the round that began `now`.
[[nodiscard]] bool RefreshIsDue(const Plan& plan, const Bookmark& bookmark, singer::Time now);

// With kFull, the bookmarks that were given are passed through but not carried on from.
enum class Refresh { kChanges, kFull };

// The run's bookmarks: those that it was given, and those that it has saved since. What the run
// does not read, and members of the state that are not ours, pass through. Thread-safe.
class BookmarkStore {
 public:
  enum class Which { kGiven, kNewest };

  // Takes the last state in a file, or on stdin for "-". An empty file is a first run; empty stdin
  // is a failure of the program before this one. Throws SettingsError. REQUIRES: no other call yet.
  void ReadState(const std::string& path, Refresh refresh);

  // What to carry on from. Throws as ParseBookmark does.
  template <typename Kind>
  [[nodiscard]] std::optional<Kind> Find(const Plan& plan) const {
    Kind bookmark;
    return ParseBookmark(Usable(plan.id), plan, bookmark) ? std::optional(bookmark) : std::nullopt;
  }

  // Whether there is a bookmark of any plan to carry on from, and whether there is one at all.
  [[nodiscard]] bool HasUsable(const std::string& id) const { return !Usable(id).is_null(); }
  [[nodiscard]] bool Has(const std::string& id) const { return !Newest(id).is_null(); }

  // False if the state is a saved one of ours. Only `target-sqlite --print-state` returns digests.
  [[nodiscard]] bool DigestsMayReturn() const { return digests_may_return_; }

  // Those of the rows that the copy holds. Null if it has not vouched for any.
  [[nodiscard]] std::shared_ptr<const DigestText> DigestsOf(const std::string& id) const;

  // Whether a state was given, and it shows that no copy of the table exists yet.
  [[nodiscard]] bool IsFirstLoad(const std::string& id) const;

  // When the table's `every` will have passed. Nothing if it is due.
  [[nodiscard]] std::optional<singer::Time> WaitsUntil(const Plan& plan, singer::Time now) const;

  // The ids of the bookmarks that this tap has made.
  [[nodiscard]] std::vector<std::string> Ours() const;

  // How often this run has saved the bookmark.
  [[nodiscard]] std::uint64_t Saves(const std::string& id) const;

  // The written bookmark, with one member changed.
  [[nodiscard]] singer::Json With(const std::string& id, const char* member,
                                  const std::string& value) const;

  // REQUIRES: the update has a bookmark.
  void Save(const Update& update);
  void TakeBackSaves();

  // The state's members other than currently_syncing and x-sync, as JSON text without braces.
  [[nodiscard]] std::string Members(Which which) const;

 private:
  // As JSON text, since every STATE repeats them all.
  struct Entry {
    std::string given;
    std::string saved = {};
    std::uint64_t saves = 0;
    bool ours = false;
  };

  using DigestsById = std::map<std::string, std::shared_ptr<const DigestText>>;

  void TakeDigests(nlohmann::json& hints);
  [[nodiscard]] singer::Json Newest(const std::string& id) const;
  [[nodiscard]] singer::Json Usable(const std::string& id) const;

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  // The first has a null for a table that the copy holds without digests.
  DigestsById given_digests_;
  DigestsById saved_digests_;
  std::string other_members_;
  bool has_state_ = false;
  bool digests_may_return_ = true;
  Refresh refresh_ = Refresh::kChanges;
};

}  // namespace tap
