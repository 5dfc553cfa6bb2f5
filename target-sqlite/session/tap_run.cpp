#include "target-sqlite/session/tap_run.h"

namespace target {

bool TapRun::Observe(const Message& message) {
  silent_ = false;
  if (const auto* schema = std::get_if<SchemaPointer>(&message.content)) {
    open_ |= (*schema)->hints.has_value();
  } else if (const auto* block = std::get_if<RowBlock>(&message.content)) {
    open_ |= block->schema->hints.has_value();
  } else if (const auto* state = std::get_if<State>(&message.content); state && state->hints) {
    const protocol::RunHints& hints = *state->hints;
    const bool first = !open_ && hints.run != protocol::RunStatus::kComplete && hints.reads.empty();
    if (first) follows_ = hints.follows;
    all_or_none_ = hints.hold || (all_or_none_ && !first);
    open_ = hints.run == protocol::RunStatus::kOpen || hints.hold;
    if (hints.run == protocol::RunStatus::kFailed) {
      failure_.emplace("The tap failed" + (hints.error.empty() ? "." : ": " + hints.error),
                       hints.retry ? singer::ExitCode::kRetry : singer::ExitCode::kFailed);
    }
    return !first;
  }
  return true;
}

void TapRun::RequireEnded() const {
  if (!open_) return;
  throw failure_.value_or(singer::Error(
      "The input ended before the tap had finished, so the tap has failed or was stopped. What "
      "was committed stays; run again to carry on."));
}

}  // namespace target
