#include "target-sqlite/load/refusals.h"

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/decode/json_text.h"

namespace target {
namespace {

constexpr std::size_t kRefusalsNamed = 10;

}  // namespace

void Refusals::Add(const std::string& id, const std::string& stream, const singer::Error& reason) {
  bookmarks_.emplace(id, MemberText(MemberText(last_state_, "bookmarks"), id));
  if (code_ == singer::ExitCode::kRetry) code_ = reason.code();
  if (streams_.size() == kRefusalsNamed) return;
  streams_.push_back(stream);
  singer::Log(singer::LogLevel::kError, reason.what());
}

const std::string& Refusals::Amend(std::string state) {
  if (empty() && withheld_.empty() && !puts_back_all_) return last_state_ = std::move(state);
  JsonMembers members = SplitObject(state);
  for (auto& [name, text] : members) {
    if (name != "bookmarks") continue;
    JsonMembers bookmarks = SplitObject(puts_back_all_ ? MemberText(last_state_, name) : text);
    for (auto& [id, bookmark] : bookmarks) {
      if (Has(id)) bookmark = bookmarks_.at(id);
      if (withheld_.contains(id)) bookmark.clear();
    }
    std::erase_if(bookmarks, [](const auto& each) { return each.second.empty(); });
    text = JoinObject(bookmarks);
  }
  return last_state_ = JoinObject(members);
}

std::optional<singer::Error> Refusals::Failure() const {
  if (empty()) return std::nullopt;
  const std::size_t more = bookmarks_.size() - std::min(bookmarks_.size(), streams_.size());
  return singer::Error(
      fmt::format("Not loaded: {}{}. Any other stream was.", singer::Join(streams_, ", "),
                  more == 0 ? "" : fmt::format(" and {} more", more)),
      code_);
}

}  // namespace target
