#include "target-sqlite/load/load.h"

#include <algorithm>

#include "common/signals.h"
#include "target-sqlite/load/session.h"

namespace target {
namespace {

constexpr auto kCommitInterval = std::chrono::milliseconds(250);
constexpr std::size_t kMaxHeldWeight = 4 << 20;
// A signal often reaches the tap as well, which then ends its run properly.
constexpr auto kGraceAfterSignal = std::chrono::seconds(1);

// Decides when to commit. Many STATEs share a commit, which can only fall right after one. So while
// a STATE waits, later messages are held back until another STATE covers them, or it is time.
class Pacer {
 public:
  explicit Pacer(Session& session) : session_(session) {}

  void Take(Message message) {
    const State* const state = std::get_if<State>(&message.content);
    const bool covers = state != nullptr && !(state->hints && state->hints->hold);
    if (covers) {
      loading_ = state->hints &&
                 std::ranges::any_of(state->hints->reads,
                                     [](const ReadReport& read) { return read.load.has_value(); });
    }
    if (!due_) due_ = Clock::now() + kCommitInterval;
    held_weight_ += message.weight;
    held_.push_back(std::move(message));
    if (covers || !session_.CanCommit()) Release();
  }

  void CommitIfDue() {
    if (!session_.CanCommit()) return;
    if (Clock::now() < due_) {
      if (held_weight_ < kMaxHeldWeight) return;
      // The rows of a load are pouring in, so its next STATE is not far behind.
      if (loading_ && committed_) return Release();
    }
    committed_ = true;
    session_.Commit();
    due_ = held_.empty() ? std::nullopt : std::optional(Clock::now() + kCommitInterval);
    Release();
  }

  void Release() {
    held_weight_ = 0;
    for (const Message& message : std::exchange(held_, {})) session_.Apply(message);
  }

  [[nodiscard]] Clock::time_point deadline() const {
    return session_.CanCommit() ? *due_ : Clock::time_point::max();
  }

 private:
  Session& session_;
  std::vector<Message> held_;
  std::size_t held_weight_ = 0;
  std::optional<Clock::time_point> due_;
  bool loading_ = false;  // The last STATE lies inside a load of a whole table.
  bool committed_ = false;
};

void ApplyAll(Input& input, Session& session) {
  Pacer pacer(session);
  std::optional<Clock::time_point> stop_by;
  while (true) {
    std::optional<Message> message = input.Next(pacer.deadline());
    if (singer::StopRequested() && !stop_by) {
      if (!session.tap().open()) throw singer::Interrupted();
      stop_by = Clock::now() + kGraceAfterSignal;
    }
    if (stop_by && Clock::now() > stop_by) throw singer::Interrupted();
    if (const InputEnd* end = message ? std::get_if<InputEnd>(&message->content) : nullptr) {
      if (stop_by && session.tap().open()) throw singer::Interrupted();
      if (end->failure) std::rethrow_exception(end->failure);
      return pacer.Release();
    }
    if (message) pacer.Take(std::move(*message));
    pacer.CommitIfDue();
    if (!message) session.Idle();
  }
}

}  // namespace

void Load(const Settings& settings, Input& input, const std::string& state_path) {
  Session session(settings, state_path);
  try {
    ApplyAll(input, session);
    session.Finish();
  } catch (const std::exception& error) {
    session.Abandon(error.what());
    throw;
  }
}

}  // namespace target
