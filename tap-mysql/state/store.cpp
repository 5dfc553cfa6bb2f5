#include "tap-mysql/state/store.h"

#include <unistd.h>

#include "common/errors.h"
#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/encode/json_text.h"

namespace tap {
namespace {

using singer::Json;
using singer::Member;
using State = nlohmann::json;

bool IsWholeObject(std::string_view line) { return line.starts_with('{') && Json::accept(line); }

// Removes the last line from `text` and returns it.
std::string_view PopLine(std::string_view& text) {
  const std::size_t start = text.rfind('\n') + 1;
  const std::string_view line = text.substr(start);
  text = singer::Trim(text.substr(0, start));
  return line;
}

// A target's output is a state a line, of which a crash may have cut the last.
std::string_view LastState(std::string_view text) {
  std::string_view rest = text;
  const std::string_view last = PopLine(rest);
  if (rest.empty() || !last.starts_with('{')) return text;
  if (IsWholeObject(last)) return last;
  const std::string_view previous = PopLine(rest);
  if (!IsWholeObject(previous)) return text;
  singer::LogWarning("The state file's last line is cut off. Using the state before it.");
  return previous;
}

State ParseState(const std::string& path) {
  if (path != "-" && !path.contains('{') && access(path.c_str(), F_OK) != 0) {
    throw singer::SettingsError(
        fmt::format("The state file {} does not exist. For a first run, create it empty.", path));
  }
  const std::string whole = singer::ReadFile(path, "state");
  const std::string_view text = singer::Trim(singer::WithoutBom(whole));
  if (text.empty() && path == "-") {
    throw singer::SettingsError(
        "--state - got no input, so the program before this one must have failed. For a first "
        "run, give {} or leave --state out.");
  }
  const std::string origin = path == "-" ? "The state on stdin" : "The state file " + path;
  State state = text.empty() ? State() : singer::ParseJson<State>(LastState(text), origin);
  // As Meltano stores it, and as a tap prints it.
  if (state.contains("singer_state")) state = State(state["singer_state"]);
  if (state.contains("type") && state["type"] == "STATE") state = State(state["value"]);
  if (state.is_null()) return State::object();
  if (!state.is_object() || !(state["bookmarks"].is_object() || state["bookmarks"].is_null()) ||
      state.contains("streams") || state.contains("password") || state.contains("url")) {
    throw singer::SettingsError(
        fmt::format("{} is not a Singer state, which is an object of \"bookmarks\".", origin));
  }
  const State version = state.value(State::json_pointer("/x-sync/version"), State());
  if (version.is_number() && version > protocol::kStateVersion) {
    throw singer::SettingsError(
        fmt::format("{} has format version {}, from a later release. Upgrade tap-mysql.", origin,
                    version.dump()));
  }
  return state;
}

// Members are sorted, so that a bookmark's text is the same however it has travelled.
std::string TextFor(const State& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, State::error_handler_t::replace);
}

// A scheduler's ticks are uneven, and one that is a moment early must not wait for the next.
bool HasPassed(singer::Duration interval, singer::Time since, singer::Time now) {
  const auto slack = std::min<singer::Duration>(interval / 20, std::chrono::seconds(30));
  return since > now + slack || now + slack >= since + interval;
}

}  // namespace

bool RefreshIsDue(const Plan& plan, const Bookmark& bookmark, singer::Time now) {
  if (!plan.full_refresh_every || bookmark.IsLoading() || bookmark.refreshed_at == now) {
    return false;
  }
  return !bookmark.refreshed_at || HasPassed(*plan.full_refresh_every, *bookmark.refreshed_at, now);
}

void BookmarkStore::ReadState(const std::string& path, Refresh refresh) {
  refresh_ = refresh;
  has_state_ = true;
  State state = ParseState(path);
  TakeDigests(state["x-sync"]);
  for (auto& [id, bookmark] : state["bookmarks"].items()) {
    entries_[id] = {.given = TextFor(bookmark),
                    .ours = bookmark.contains("plan") && bookmark["plan"].is_string()};
  }
  for (const char* ours : {"bookmarks", "currently_syncing", "x-sync"}) state.erase(ours);
  for (const auto& [name, value] : state.items()) {
    other_members_ += fmt::format(",{}:{}", JsonString(name), TextFor(value));
  }
}

void BookmarkStore::TakeDigests(State& hints) {
  if (!hints.is_object()) return;
  digests_may_return_ = hints["digests"].is_object();
  if (!digests_may_return_) return;
  for (auto& [id, lines] : hints["digests"].items()) {
    DigestText text;
    for (State& line : lines) {
      if (line.is_string()) text.push_back(std::move(line.get_ref<std::string&>()));
    }
    given_digests_[id] = text.empty() ? nullptr : std::make_shared<DigestText>(std::move(text));
  }
}

std::shared_ptr<const DigestText> BookmarkStore::DigestsOf(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const DigestsById& newest = saved_digests_.contains(id) ? saved_digests_ : given_digests_;
  return newest.contains(id) ? newest.at(id) : nullptr;
}

bool BookmarkStore::IsFirstLoad(const std::string& id) const {
  return has_state_ && refresh_ == Refresh::kChanges && !Has(id) && !given_digests_.contains(id);
}

std::optional<singer::Time> BookmarkStore::WaitsUntil(const Plan& plan, singer::Time now) const {
  const bool is_window = plan.bookmark == BookmarkMode::kNone;
  if (!plan.every || (plan.end && !is_window)) return std::nullopt;
  const Json written = Usable(plan.id);
  const auto last = singer::ParseTime(singer::TextOf(Member(written, "synced_at")));
  if (!last || (!is_window && Member(written, "plan") != plan.Fingerprint())) {
    return std::nullopt;
  }
  return HasPassed(*plan.every, *last, now) ? std::nullopt : std::optional(*last + *plan.every);
}

std::vector<std::string> BookmarkStore::Ours() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> ids;
  for (const auto& [id, entry] : entries_) {
    if (entry.ours) ids.push_back(id);
  }
  return ids;
}

std::uint64_t BookmarkStore::Saves(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return entries_.contains(id) ? entries_.at(id).saves : 0;
}

Json BookmarkStore::With(const std::string& id, const char* member,
                         const std::string& value) const {
  Json written = Newest(id);
  if (!written.is_object()) written = Json::object();
  written[member] = value;
  return written;
}

// The run's own digests serve it again only where the target is known to keep them, or to resume a
// load. Any other target would miss the deletes.
void BookmarkStore::Save(const Update& update) {
  const std::string& id = update.report.id;
  const Json& written = update.bookmark;
  std::string text = TextFor(State(written));
  const std::lock_guard lock(mutex_);
  const bool vouched = given_digests_.contains(id) && given_digests_.at(id);
  const bool serves = vouched || update.report.outcome == protocol::Outcome::kPartial;
  saved_digests_[id] = serves ? update.digests : nullptr;
  Entry& entry = entries_[id];
  entry.saved = std::move(text);
  entry.ours = Member(written, "plan").is_string();
  ++entry.saves;
}

void BookmarkStore::TakeBackSaves() {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [](const auto& each) { return each.second.given.empty(); });
  for (auto& each : entries_) each.second.saves = 0;
  saved_digests_.clear();
}

std::string BookmarkStore::Members(Which which) const {
  const std::lock_guard lock(mutex_);
  std::string text = R"("bookmarks":{)";
  for (const auto& [id, entry] : entries_) {
    const std::string& bookmark =
        which == Which::kNewest && entry.saves > 0 ? entry.saved : entry.given;
    if (bookmark.empty()) continue;
    text.append(text.back() == '{' ? "" : ",").append(JsonString(id)).append(":").append(bookmark);
  }
  return text.append("}").append(other_members_);
}

Json BookmarkStore::Newest(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return nullptr;
  return Json::parse(found->second.saves > 0 ? found->second.saved : found->second.given);
}

Json BookmarkStore::Usable(const std::string& id) const {
  if (refresh_ == Refresh::kFull && Saves(id) == 0) return nullptr;
  Json written = Newest(id);
  return Member(written, "plan") == kPlanOfGone ? Json() : std::move(written);
}

}  // namespace tap
