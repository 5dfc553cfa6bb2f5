#include "target-sqlite/load/session.h"

#include <filesystem>

#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/ledger/ledger.h"
#include "target-sqlite/ledger/states.h"

namespace target {
namespace {

std::optional<singer::Error> LackOfKeys(const std::map<std::string, Lack>& lacking,
                                        const TapRun& tap) {
  if (lacking.empty()) return std::nullopt;
  std::vector<std::string> tables;
  for (const auto& [table, lack] : lacking) {
    tables.push_back(singer::WithCommas(static_cast<std::uint64_t>(lack.keys)) + " in " + table);
  }
  return singer::Error(
      fmt::format("The source has rows that the copy lacks ({}), so {}. Run again: "
                  "the state now has no bookmark for those tables, so the tap reads them whole.",
                  singer::Join(tables, ", "),
                  tap.all_or_none() ? "nothing was loaded" : "none were deleted there"),
      singer::ExitCode::kRetry);
}

}  // namespace

Session::Session(const Settings& settings, const std::string& state_path)
    : settings_(settings), output_(state_path, settings.database) {
  if (std::filesystem::exists(settings.database)) Open();
}

void Session::Apply(const Message& message) {
  if (!tap_.Observe(message)) {
    refusals_.Amend(std::get<State>(message.content).value.value());
    return;
  }
  if (!destination_ && tap_.failure()) return;
  if (!destination_) {
    Open();
    if (tap_.will_end()) destination_->journal().KeepPrivate();
  }
  if (!std::exchange(migrated_, true)) destination_->Migrate();
  applied_since_state_ = true;
  std::visit(
      [this]<typename Content>(const Content& content) {
        if constexpr (!std::is_same_v<Content, InputEnd>) reads_->Apply(content);
        if constexpr (std::is_same_v<Content, State>) ApplyState(content);
      },
      message.content);
  if (std::holds_alternative<RowBlock>(message.content)) {
    destination_->journal().FlushEarly(message.weight);
  }
}

void Session::Idle() {
  if (destination_ && destination_->journal().is_private()) destination_->SettleJournal();
}

void Session::ApplyState(const State& state) {
  if (state.hints && state.hints->hold) return destination_->MarkRead();
  destination_->MarkState();
  if (state.value) state_ = refusals_.Amend(*state.value);
  if (reads_->AllRefused()) state_.reset();
  uncommitted_ = true;
  applied_since_state_ = false;
}

void Session::Commit() {
  const std::optional<std::string> state = std::exchange(state_, std::nullopt);
  uncommitted_ = false;
  try {
    if (state) SaveState(destination_->db(), settings_.state_id, *state);
    destination_->Commit();
  } catch (...) {
    closed_ = true;  // The rows must not be committed without their state.
    throw;
  }
  if (state) output_.Publish(*state);
}

void Session::Finish() {
  if (tap_.silent()) return FinishEmpty();
  tap_.RequireEnded();
  if (!destination_) throw singer::Error(tap_.failure().value());
  reads_->Finish();
  std::optional<singer::Error> failure = refusals_.Failure();
  if (!failure) failure = tap_.failure() ? tap_.failure() : LackOfKeys(reads_->lacking(), tap_);
  if (!failure) settings_.WarnOfUnusedEntries(AllStreams(destination_->db()));
  destination_->history().Close(
      failure ? "failed" : "done",
      failure ? std::optional<std::string>(failure->what()) : std::nullopt);
  Commit();
  closed_ = true;
  destination_->journal().Consolidate();
  destination_->history().LogSummary();
  if (failure) throw singer::Error(*failure);
}

void Session::Abandon(const std::string& reason) noexcept {
  if (!destination_ || closed_) return;
  try {
    destination_->RollBackToState();
    // After a full disk SQLite may have rolled back everything by itself.
    if (!destination_->db().InTransaction()) state_.reset();
    destination_->StopWaiting();
    destination_->Begin();
    destination_->history().Close("failed", reason);
    Commit();
    destination_->journal().Consolidate();
  } catch (const std::exception&) {
    return;  // The first failure is the one to report.
  }
}

void Session::Open() {
  destination_.emplace(settings_);
  reads_.emplace(*destination_, tap_, refusals_);
}

void Session::FinishEmpty() {
  if (destination_ && HasLedger(destination_->db())) {
    if (const auto last = FindState(destination_->db(), settings_.state_id);
        last && last->HasHints()) {
      throw singer::Error(
          "There was no input, so the tap has failed to start. See its message. The file is as it "
          "was.");
    }
  }
  singer::LogWarning("There was no input, so nothing was written.");
}

}  // namespace target
