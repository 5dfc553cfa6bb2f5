#include "tap-mysql/output/state_file.h"

#include <unistd.h>

#include "common/errors.h"
#include "common/io.h"
#include "common/json.h"
#include "common/log.h"
#include "common/text.h"

namespace tap {
namespace {

using singer::Json;
using singer::Member;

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

}  // namespace

Json ReadState(const std::string& path) {
  if (path != "-" && path.find('{') == std::string::npos && access(path.c_str(), F_OK) != 0) {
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
  Json state = text.empty() ? Json() : singer::ParseJson(LastState(text), origin);
  // As Meltano stores it, and as a tap prints it.
  if (state.contains("singer_state")) state = Json(state["singer_state"]);
  if (Member(state, "type") == "STATE") state = Json(Member(state, "value"));
  if (state.is_null()) return Json::object();
  const Json& bookmarks = Member(state, "bookmarks");
  if (!state.is_object() || !(bookmarks.is_object() || bookmarks.is_null()) ||
      state.contains("streams") || state.contains("password") || state.contains("url")) {
    throw singer::SettingsError(
        fmt::format("{} is not a Singer state, which is an object of \"bookmarks\".", origin));
  }
  const Json& version = Member(Member(state, "x-sync"), "version");
  if (version.is_number() && version > kStateVersion) {
    throw singer::SettingsError(
        fmt::format("{} has format version {}, from a later release. Upgrade tap-mysql.", origin,
                    version.dump()));
  }
  return state;
}

}  // namespace tap
