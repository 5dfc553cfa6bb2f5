#include "tap-mysql/output/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "common/io.h"
#include "common/signals.h"
#include "tap-mysql/encode/json_text.h"

namespace tap {
namespace {

using protocol::Outcome;
using protocol::RunStatus;

constexpr std::size_t kSmallStateBytes = 16 << 10;
constexpr std::size_t kHintBytesPerState = 256 << 10;
// A large state must be earned, by rows or by time, or the output would grow with the square of the
// number of tables.
constexpr std::size_t kRowBytesPerStateByte = 16;
constexpr std::chrono::microseconds kTimePerStateByte(2);
constexpr std::chrono::seconds kShortestTimeForState(2);

}  // namespace

void Output::Open(Delivery delivery) {
  hints_ = delivery.hints;
  singer::EnlargePipe(STDOUT_FILENO);
  holding_ = delivery.commits == Commits::kTogether;
  if (hints_ == Hints::kOn) Print({.follows = delivery.stay == Stay::kUntilStopped});
}

void Output::Close(const singer::Error* failure) {
  syncing_.clear();
  if (failure == nullptr) {
    holding_ = false;
    Print({RunStatus::kComplete});
  } else if (hints_ == Hints::kOn || !reports_.empty()) {
    Print({.run = RunStatus::kFailed,
           .retry = failure->code() == singer::ExitCode::kRetry,
           .error = failure->what()});
  }
}

void Output::Write(std::string_view messages) {
  singer::WriteStdout(messages);
  bytes_since_state_ += messages.size();
}

void Output::Add(const Update& update) {
  const protocol::Report& report = update.report;
  if (holding_ && report.outcome == Outcome::kPartial) return;
  syncing_ = report.outcome == Outcome::kPartial ? report.id : "";
  reports_.push_back(report);
  if (update.digests) {
    const bool is_new = !update.copy_has_digests;
    digests_.push_back(
        {report.id, update.placement, update.digests->front(), is_new ? update.digests : nullptr});
    for (const std::string& line : *update.digests) digest_bytes_ += is_new ? line.size() : 0;
  }
  if (!update.bookmark.is_null()) bookmarks_.Save(update);
  if (digest_bytes_ > std::max(kHintBytesPerState, state_bytes_)) Print({});
}

void Output::AddKeys(std::string_view part) {
  keys_.append(keys_.empty() ? "" : ",").append(part);
  if (keys_.size() > std::max(kHintBytesPerState, state_bytes_)) Print({});
}

bool Output::StateIsDue() const {
  const auto waited = std::chrono::steady_clock::now() - state_printed_at_;
  return state_bytes_ < kSmallStateBytes ||
         bytes_since_state_ > state_bytes_ * kRowBytesPerStateByte ||
         (waited > kShortestTimeForState &&
          waited > kTimePerStateByte * static_cast<std::int64_t>(state_bytes_));
}

void Output::PrintState() {
  if (!holding_) Print({});
}

void Output::PrintStateIfReportsWait() {
  if (!reports_.empty()) PrintState();
}

void Output::PrintRollback() {
  if (!holding_) Print({.rollback = true});
}

void Output::StartOver() {
  bookmarks_.TakeBackSaves();
  reports_.clear();
  keys_.clear();
  digests_.clear();
  holding_ = false;
  PrintRollback();
  holding_ = true;
}

// They can be megabytes, so the line is written in pieces.
void Output::AppendDigests(std::string& line) {
  for (const auto& [id, placement, tag, text] : std::exchange(digests_, {})) {
    line += fmt::format(R"({}{{"id":{},"placement":"{}","tag":"{}")", line.back() == '[' ? "" : ",",
                        JsonString(id), placement, tag);
    for (std::size_t i = 0; text && i < text->size(); ++i) {
      if (line.size() > kHintBytesPerState) singer::WriteStdout(std::exchange(line, {}));
      line.append(i == 0 ? R"(,"value":[")" : R"(",")").append((*text)[i]);
    }
    line += text ? R"("]})" : "}";
  }
  digest_bytes_ = 0;
}

void Output::Print(protocol::RunHints hints) {
  using enum BookmarkStore::Which;
  hints.hold = holding_;
  if (!holding_) hints.reads = std::exchange(reports_, {});
  std::string line = R"({"type":"STATE","value":{"currently_syncing":)" +
                     (syncing_.empty() ? "null" : JsonString(syncing_)) + "," +
                     bookmarks_.Members(holding_ ? kGiven : kNewest);
  state_bytes_ = line.size();
  if (hints_ == Hints::kOn) line += R"(,"x-sync":)" + singer::Dump(protocol::ToJson(hints));
  line += '}';
  if (!keys_.empty() || !digests_.empty()) {
    line += R"(,"x-sync":{"keys":[)" + std::exchange(keys_, {}) + R"(],"digests":[)";
    AppendDigests(line);
    line += "]}";
  }
  singer::WriteStdout(line.append("}\n"));
  bytes_since_state_ = 0;
  state_printed_at_ = std::chrono::steady_clock::now();
}

Output& Channel::Flush() {
  singer::ThrowIfStopRequested();
  if (!turn_) turn_.lock();
  output_.Write(buffer_.view());
  buffer_.Truncate(0);
  return output_;
}

void Channel::End(const Update& update) {
  Flush().Add(update);
  if (output_.StateIsDue()) output_.PrintStateIfReportsWait();
  turn_.unlock();
}

void Channel::Fail(const std::string& id, const std::string& error) {
  buffer_.Truncate(0);
  if (!turn_) turn_.lock();
  output_.Add({{.id = id, .outcome = Outcome::kFailed, .error = error}});
  // The target must drop the read's rows before any other follow them.
  output_.PrintState();
  turn_.unlock();
}

}  // namespace tap
