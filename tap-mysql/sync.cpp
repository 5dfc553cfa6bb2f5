#include "tap-mysql/sync.h"

#include "common/io.h"
#include "common/signals.h"
#include "tap-mysql/mysql/server_error.h"
#include "tap-mysql/round.h"
#include "tap-mysql/sync/back_off.h"
#include "tap-mysql/sync/worker.h"

namespace tap {
namespace {

// Tables of one snapshot cannot be retried one by one, so all are.
void SyncOnce(const Request& request, Refresh refresh, Output& output) {
  BackOff back_off(request.settings);
  for (bool retrying = false;; retrying = true) {
    try {
      return SyncRound(request, refresh, Round::kFirst, output);
    } catch (const SnapshotLost& error) {
      if (output.hints() == Hints::kOff || !back_off.Wait("snapshot", error)) throw;
      output.StartOver();
    } catch (const ServerError& error) {
      if (!retrying || !error.IsConnectionLost() || !back_off.Wait("snapshot", error)) throw;
    }
  }
}

// It outlasts any failure that is worth a retry. After the first round the others get a few more
// tries too, since a table may have vanished just as it was planned or read.
void FollowUntilStopped(const Request& request, Refresh refresh, Output& output) {
  constexpr std::chrono::minutes kHealthyRound(1);
  BackOff endless(singer::Json{{"retries", INT32_MAX}});
  BackOff limited(request.settings);
  for (Round round = Round::kFirst; !singer::StopRequested(); round = Round::kLater) {
    const singer::Time begun = singer::Now();
    const auto start_afresh = [&] {
      endless.Reset();
      limited.Reset();
    };
    try {
      SyncRound(request, refresh, round, output);
      start_afresh();
    } catch (const singer::Error& error) {
      singer::ThrowIfStopRequested();
      singer::RequireStdoutReader();
      if (singer::Now() - begun > kHealthyRound) start_afresh();
      const bool passing = error.code() == singer::ExitCode::kRetry;
      if (!passing && round == Round::kFirst) throw;
      if (!(passing ? endless : limited).Wait("--follow", error)) throw;
    }
  }
}

}  // namespace

void SyncTables(const Request& request, Refresh refresh, Output& output) {
  if (request.stay == Stay::kUntilCurrent) return SyncOnce(request, refresh, output);
  static_cast<void>(Connection(request.endpoint));  // A wrong address fails at once.
  try {
    FollowUntilStopped(request, refresh, output);
  } catch (const singer::Interrupted&) {
    return;  // It is how --follow ends.
  }
}

}  // namespace tap
