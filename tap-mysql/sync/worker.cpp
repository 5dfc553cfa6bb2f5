#include "tap-mysql/sync/worker.h"

#include <fmt/core.h>

#include "common/signals.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/mysql/server_error.h"
#include "tap-mysql/sync/back_off.h"
#include "tap-mysql/sync/bookmark.h"

namespace tap {
namespace {

constexpr int kMostReplans = 3;

}  // namespace

std::unique_ptr<TableSync> PrepareByMethod(const Run& run, const Plan& plan,
                                           Connection& connection) {
  if (plan.method != Method::kIncremental) return PrepareFullTable(run, plan);
  if (plan.end || plan.bookmark == BookmarkMode::kNone) return PrepareRange(run, plan, connection);
  return PrepareIncremental(run, plan, connection);
}

Worker::Worker(const Run& run, Failures& failures, std::unique_ptr<Connection> connection,
               Preparer prepare)
    : run_(run),
      failures_(failures),
      connection_(std::move(connection)),
      prepare_(std::move(prepare)),
      channel_(run.output) {}

void Worker::Sync(const Plan& plan) {
  BackOff back_off(run_.request.settings);
  std::optional<Plan> replanned;
  for (int replans = 0;;) {
    const singer::Json bookmark = run_.output.BookmarkOf(plan.id);
    try {
      if (!connection_) connection_ = std::make_unique<Connection>(run_.request.endpoint);
      if (replans > 0) replanned = Replan(*connection_, run_.request, plan);
      Attempt(replanned ? *replanned : plan);
      return;
    } catch (const ServerError& error) {
      const bool reached_server = connection_ != nullptr;
      connection_.reset();
      channel_.Fail(plan.id, error.what());
      if (bookmark != run_.output.BookmarkOf(plan.id)) back_off.Reset();
      if (error.IsSchemaChange() && replans++ < kMostReplans) continue;
      if (error.IsConnectionLost() && back_off.Wait(plan.id, error)) continue;
      if (!reached_server) throw;
      failures_.Add(plan.id, error);
      return;
    } catch (const singer::Error& error) {
      connection_.reset();
      channel_.Fail(plan.id, error.what());
      if (singer::StopRequested()) throw;
      failures_.Add(plan.id, error);
      return;
    }
  }
}

void Worker::Attempt(const Plan& plan) {
  if (SkipIfNotDue(plan)) return;
  const std::unique_ptr<TableSync> sync = prepare_(run_, plan, *connection_);
  if (sync->NeedsSnapshot()) connection_->BeginSnapshot();
  sync->Extract(*connection_, channel_);
  run_.progress.EndTable();
  try {
    if (sync->NeedsSnapshot()) connection_->EndSnapshot();
  } catch (const ServerError&) {
    connection_.reset();  // The table is done. The next one connects again.
  }
}

void Worker::SyncTogether(const std::vector<Plan>& plans) {
  std::vector<std::pair<const Plan*, std::unique_ptr<TableSync>>> syncs;
  const Plan* current = nullptr;
  try {
    for (const Plan& plan : plans) {
      current = &plan;
      if (!SkipIfNotDue(plan)) syncs.emplace_back(&plan, prepare_(run_, plan, *connection_));
    }
    connection_->BeginSnapshot();
    for (const auto& [plan, sync] : syncs) {
      current = plan;
      sync->Extract(*connection_, channel_);
      run_.progress.EndTable();
    }
  } catch (const singer::Error& error) {
    if (current == nullptr) throw;
    const std::string message = fmt::format("{}: {}", current->id, error.what());
    const auto* cause = dynamic_cast<const ServerError*>(&error);
    if (cause != nullptr && (cause->IsConnectionLost() || cause->IsSchemaChange())) {
      throw SnapshotLost(message);
    }
    throw singer::Error(message, error.code());
  }
}

bool Worker::SkipIfNotDue(const Plan& plan) {
  if (!plan.every || IsDue(plan, run_.BookmarkOf(plan.id), run_.started_at)) return false;
  channel_.End({.id = plan.id, .outcome = Outcome::kSkipped});
  run_.progress.SkipTable();
  return true;
}

}  // namespace tap
