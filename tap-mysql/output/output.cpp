#include "tap-mysql/output/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "common/io.h"
#include "common/json.h"
#include "common/text.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/output/state_file.h"

namespace tap {
namespace {

using singer::Json;

constexpr std::array<std::string_view, 4> kOutcomeNames = {"partial", "done", "failed", "skipped"};
constexpr std::array<std::string_view, 3> kFlagMembers = {"", R"(,"follows":true)",
                                                          R"(,"rollback":true)"};
constexpr std::size_t kSmallStateBytes = 16 << 10;
constexpr std::size_t kKeyBytesPerState = 256 << 10;
constexpr std::size_t kRowBytesPerStateByte = 16;
constexpr std::chrono::seconds kLongestWithoutState(2);

std::string StringOrNull(const std::string& text) {
  return text.empty() ? "null" : JsonString(text);
}

std::string ReportJson(const Report& report) {
  const auto& checkpoint = report.checkpoint;
  return fmt::format(
      R"({{"id":{},"outcome":"{}","checkpoint":{},"load":{},"key":{},"keys_listed":{},"error":{}}})",
      JsonString(report.id), kOutcomeNames.at(static_cast<std::size_t>(report.outcome)),
      checkpoint ? std::to_string(checkpoint->number) : "null",
      checkpoint && checkpoint->load ? std::to_string(*checkpoint->load) : "null",
      report.key ? JsonString(*report.key) : "null", report.keys_listed,
      StringOrNull(report.error));
}

}  // namespace

void Output::Continue(const Json& state) {
  for (const auto& [name, value] : state.items()) {
    if (name == "bookmarks" || name == "currently_syncing" || name == "x-sync") continue;
    other_members_ += fmt::format(",{}:{}", JsonString(name), singer::Dump(value));
  }
  for (const auto& [id, bookmark] : singer::Member(state, "bookmarks").items()) {
    given_[id] = singer::Dump(bookmark);
  }
}

void Output::Open(Hints hints, Commits commits, Stay stay) {
  hints_ = hints;
  singer::EnlargePipe(STDOUT_FILENO);
  holding_ = commits == Commits::kTogether;
  if (hints_ == Hints::kOff) return;
  Print("open", nullptr, stay == Stay::kUntilStopped ? Flag::kFollows : Flag::kNone);
}

void Output::Close(const singer::Error* failure) {
  syncing_.clear();
  holding_ = holding_ && failure != nullptr;
  if (hints_ == Hints::kOn || failure == nullptr || !reports_.empty()) {
    Print(failure == nullptr ? "complete" : "failed", failure);
  }
}

Json Output::BookmarkOf(const std::string& id) const {
  const std::lock_guard lock(renewed_mutex_);
  for (const auto* bookmarks : {&renewed_, &given_}) {
    const auto found = bookmarks->find(id);
    if (found != bookmarks->end()) return Json::parse(found->second);
  }
  return nullptr;
}

bool Output::HasRenewed(const std::string& id) const {
  const std::lock_guard lock(renewed_mutex_);
  return renewed_.contains(id);
}

void Output::Write(std::string_view messages) {
  singer::WriteStdout(messages);
  bytes_since_state_ += messages.size();
}

void Output::AddReport(const Report& report) {
  if (holding_ && report.outcome == Outcome::kPartial) return;
  syncing_ = report.outcome == Outcome::kPartial ? report.id : "";
  reports_.push_back(ReportJson(report));
  if (report.bookmark.empty()) return;
  const std::lock_guard lock(renewed_mutex_);
  renewed_[report.id] = report.bookmark;
}

void Output::AddKeys(std::string_view part) {
  keys_.append(keys_.empty() ? "" : ",").append(part);
  if (keys_.size() > std::max(kKeyBytesPerState, state_bytes_)) Print("open", nullptr);
}

void Output::PrintState() {
  if (!holding_) Print("open", nullptr);
}

void Output::PrintStateIfReportsWait() {
  if (!reports_.empty()) PrintState();
}

void Output::PrintRollback() {
  if (!holding_) Print("open", nullptr, Flag::kRollback);
}

void Output::StartOver() {
  renewed_.clear();
  reports_.clear();
  keys_.clear();
  holding_ = false;
  PrintRollback();
  holding_ = true;
}

void Output::PrintStateIfDue() {
  if (state_bytes_ < kSmallStateBytes ||
      bytes_since_state_ > state_bytes_ * kRowBytesPerStateByte ||
      std::chrono::steady_clock::now() - state_printed_at_ > kLongestWithoutState) {
    PrintState();
  }
}

void Output::Print(std::string_view run, const singer::Error* failure, Flag flag) {
  std::string line =
      fmt::format(R"({{"type":"STATE","value":{{"currently_syncing":{},"bookmarks":{{)",
                  StringOrNull(syncing_));
  const auto add = [&line](const std::string& id, const std::string& bookmark) {
    line.append(line.back() == '{' ? "" : ",").append(JsonString(id)).append(":").append(bookmark);
  };
  for (const auto& [id, bookmark] : given_) {
    if (holding_ || !renewed_.contains(id)) add(id, bookmark);
  }
  if (!holding_) {
    for (const auto& [id, bookmark] : renewed_) add(id, bookmark);
  }
  line.append("}").append(other_members_);
  state_bytes_ = line.size();
  if (hints_ == Hints::kOn) {
    line += fmt::format(
        R"(,"x-sync":{{"version":{},"run":"{}","hold":{},"error":{},"retry":{},"reads":[{}]{}}})",
        kStateVersion, run, holding_, StringOrNull(failure == nullptr ? "" : failure->what()),
        failure != nullptr && failure->code() == singer::ExitCode::kRetry,
        holding_ ? "" : singer::Join(reports_, ","),
        kFlagMembers.at(static_cast<std::size_t>(flag)));
  }
  line += '}';
  if (!keys_.empty()) line.append(R"(,"x-sync":{"keys":[)").append(keys_).append("]}");
  singer::WriteStdout(line.append("}\n"));
  if (!holding_) reports_.clear();
  keys_.clear();
  bytes_since_state_ = 0;
  state_printed_at_ = std::chrono::steady_clock::now();
}

}  // namespace tap
