#include "target-sqlite/session/session.h"

#include <algorithm>
#include <filesystem>

#include "common/log.h"
#include "common/signals.h"
#include "target-sqlite/decode/json_text.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/session/reads.h"
#include "target-sqlite/session/states.h"

namespace target {
namespace {

constexpr auto kCommitInterval = std::chrono::milliseconds(250);
constexpr std::size_t kMaxHeldWeight = 4 << 20;
// A signal often reaches the tap as well, which then ends its run properly.
constexpr auto kGraceAfterSignal = std::chrono::seconds(1);

// One run of the target: applies messages, commits when told to, and records how it all ended.
// The file is not created until there is something to put in it.
class Session {
 public:
  Session(const Settings& settings, const std::string& state_path)
      : settings_(settings), output_(state_path, settings.database) {
    if (std::filesystem::exists(settings.database)) Open();
  }

  // REQUIRES: not an InputEnd.
  void Apply(Message message) {
    State* const state = std::get_if<State>(&message.content);
    if (!tap_.Observe(message)) return given_.swap(state->bookmarks);
    if (!destination_ && tap_.failure()) return;
    if (!std::exchange(started_, true)) Start();
    applied_since_state_ = true;
    std::visit(
        [this]<typename Content>(const Content& content) {
          if constexpr (!std::is_same_v<Content, InputEnd>) reads_->Apply(content);
        },
        message.content);
    if (std::holds_alternative<RowBlock>(message.content)) {
      destination_->journal().FlushEarly(message.weight);
    }
    if (state == nullptr || (state->hints && state->hints->hold)) return;
    if (state->value) state_ = std::move(*state);
    uncommitted_ = true;
    applied_since_state_ = false;
  }

  // Whether the last message applied was a STATE that may be committed and is not yet.
  [[nodiscard]] bool CanCommit() const { return uncommitted_ && !applied_since_state_; }

  // Publishes the state once it is durable. REQUIRES: CanCommit().
  void Commit() {
    CommitAndPublish();
    // The tap does not know of the trouble, and would go on for ever without that table.
    if (const auto failure = tap_.follows() == true ? Failure() : std::nullopt) {
      throw singer::Error(*failure);
    }
  }

  // Call while no message comes.
  void Idle() {
    if (!started_ || !destination_->Idle()) return;
    reads_->Begin();
    destination_->Commit();
  }

  // The input has ended. Throws Error if the run is a failure all the same.
  void Finish() {
    if (tap_.silent()) return FinishEmpty();
    tap_.RequireEnded();
    if (!destination_) throw singer::Error(tap_.failure().value());
    reads_->Finish();
    const std::optional<singer::Error> failure = Failure();
    if (!failure) settings_.WarnOfUnusedEntries(AllStreams(destination_->db()));
    Close(failure ? std::optional<std::string>(failure->what()) : std::nullopt);
    destination_->history().LogSummary();
    if (failure) throw singer::Error(*failure);
  }

  // Saves what the last STATE covered and the reason for stopping, as far as that can be done.
  void Abandon(const std::string& reason) noexcept {
    if (!destination_ || closed_) return;
    try {
      destination_->RollBackToState();
      // After a full disk SQLite may have rolled back everything by itself.
      if (!destination_->db().InTransaction()) state_.reset();
      destination_->StopWaiting();
      destination_->Begin();
      Close(reason);
    } catch (const std::exception&) {
      return;  // The first failure is the one to report.
    }
  }

  [[nodiscard]] const TapRun& tap() const { return tap_; }

 private:
  void Open() {
    destination_.emplace(settings_);
    reads_.emplace(*destination_, tap_);
  }

  void Start() {
    if (!destination_) {
      Open();
      if (tap_.follows() == false) destination_->journal().KeepPrivate();
    }
    destination_->set_follows(tap_.follows() == true);
    destination_->Migrate();
    destination_->Adopt(std::exchange(given_, {}));
  }

  [[nodiscard]] std::optional<singer::Error> Failure() const {
    if (auto refusal = reads_->Refusal()) return refusal;
    return tap_.failure() ? tap_.failure() : reads_->Lack();
  }

  void Close(const std::optional<std::string>& failure) {
    destination_->history().Close(failure ? "failed" : "done", failure);
    CommitAndPublish();
    closed_ = true;
    destination_->journal().Consolidate();
  }

  // Another tap's state is echoed. Ours has the file's own bookmarks, for the streams that it
  // names.
  void CommitAndPublish() {
    const std::optional<State> state = std::exchange(state_, std::nullopt);
    std::optional<std::string> value = state ? state->value : std::nullopt;
    uncommitted_ = false;
    try {
      if (value && state->hints) {
        value = destination_->bookmarks().Assemble(
            *value,
            [&](const std::string& id, const auto&...) { return state->bookmarks.contains(id); });
      }
      if (value) SaveState(destination_->db(), settings_.state_id, *value);
      destination_->Commit();
    } catch (...) {
      closed_ = true;  // The rows must not be committed without their state.
      throw;
    }
    if (value) output_.Publish(*value);
  }

  void FinishEmpty() {
    if (destination_ && HasLedger(destination_->db()) &&
        HasHints(FindState(destination_->db(), settings_.state_id).value_or(""))) {
      throw singer::Error(
          "There was no input, so the tap has failed to start. See its message. The file is as it "
          "was.");
    }
    singer::LogWarning("There was no input, so nothing was written.");
  }

  const Settings& settings_;
  StateOutput output_;
  TapRun tap_;
  std::map<std::string, std::string> given_;  // The bookmarks of the tap's first STATE.
  std::optional<Destination> destination_;
  std::optional<Reads> reads_;
  std::optional<State> state_;  // The newest that is not yet published.
  bool started_ = false;
  bool uncommitted_ = false;
  bool applied_since_state_ = false;
  bool closed_ = false;
};

// Decides when to commit. Many STATEs share a commit, which can only fall right after one. So while
// a STATE waits, later messages are held back until another STATE covers them, or it is time.
class Pacer {
 public:
  explicit Pacer(Session& session) : session_(session) {}

  void Take(Message message) {
    const State* const state = std::get_if<State>(&message.content);
    const bool covers = state != nullptr && !(state->hints && state->hints->hold);
    if (covers) {
      loading_ = state->hints && std::ranges::any_of(state->hints->reads, [](const auto& read) {
                   return read.checkpoint && read.checkpoint->load;
                 });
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
    for (Message& message : std::exchange(held_, {})) session_.Apply(std::move(message));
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
    const bool state_waits = session.CanCommit();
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
    if (!message && !state_waits) session.Idle();
  }
}

}  // namespace

void StoreInput(const Settings& settings, Input& input, const std::string& state_path) {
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
