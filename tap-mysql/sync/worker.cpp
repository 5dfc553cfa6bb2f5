#include "tap-mysql/sync/worker.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "common/log.h"
#include "common/signals.h"
#include "common/text.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/mysql/server_error.h"
#include "tap-mysql/sync/back_off.h"
#include "tap-mysql/sync/bookmark.h"

namespace tap {
namespace {

using singer::ExitCode;

constexpr int kMostReplans = 3;

// With a distant server, or many small tables, each end mostly waits for the other.
std::size_t CountWorkers(const singer::Json& settings, const Connection& connection,
                         std::size_t tables) {
  constexpr std::chrono::milliseconds kDistant(5);
  constexpr std::size_t kDistantWorkers = 8;
  constexpr std::size_t kManyTables = 100;
  constexpr std::size_t kManyTablesWorkers = 3;
  std::size_t usual = tables >= kManyTables ? kManyTablesWorkers : 1;
  if (connection.round_trip() >= kDistant) usual = kDistantWorkers;
  return std::min(settings.value("workers", usual), tables);
}

}  // namespace

std::unique_ptr<TableSync> PrepareByMethod(const Run& run, const Plan& plan,
                                           Connection& connection) {
  if (plan.method != Method::kIncremental) return PrepareFullTable(run, plan);
  if (plan.end || plan.bookmark == BookmarkMode::kNone) return PrepareRange(run, plan, connection);
  return PrepareIncremental(run, plan, connection);
}

void Failures::Add(const std::string& id, const singer::Error& error) {
  singer::Log(singer::LogLevel::kError, fmt::format("{}: {}", id, error.what()));
  const std::lock_guard lock(mutex_);
  code_ = ids_.empty() || code_ == error.code() ? error.code() : ExitCode::kFailed;
  ids_.push_back(id);
}

bool Failures::empty() const {
  const std::lock_guard lock(mutex_);
  return ids_.empty();
}

bool Failures::Has(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::find(ids_, id) != ids_.end();
}

void Failures::ThrowIfAny() const {
  constexpr std::size_t kMostNamed = 5;
  const std::lock_guard lock(mutex_);
  if (ids_.empty()) return;
  std::vector<std::string> named = ids_;
  if (named.size() > kMostNamed) {
    named.resize(kMostNamed);
    named.push_back(fmt::format("and {} more", ids_.size() - kMostNamed));
  }
  throw singer::Error(fmt::format("Not synced: {}.", singer::Join(named, ", ")), code_);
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
    if (cause != nullptr && (cause->IsConnectionLost() || cause->IsSchemaChange()))
      throw SnapshotLost(message);
    throw singer::Error(message, error.code());
  }
}

bool Worker::SkipIfNotDue(const Plan& plan) {
  if (!plan.every || IsDue(plan, run_.BookmarkOf(plan.id), run_.started_at)) return false;
  channel_.End({.id = plan.id, .outcome = Outcome::kSkipped});
  run_.progress.SkipTable();
  return true;
}

void SyncSideBySide(const Run& run, const std::vector<Plan>& plans,
                    std::unique_ptr<Connection> first, Failures& failures,
                    const Preparer& prepare) {
  const std::size_t workers = CountWorkers(run.request.settings, *first, plans.size());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&](std::unique_ptr<Connection> connection) {
    Worker worker(run, failures, std::move(connection), prepare);
    try {
      for (std::size_t i = taken++; i < plans.size(); i = taken++) worker.Sync(plans[i]);
    } catch (...) {
      taken = plans.size();
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < workers; ++i) {
    others.push_back(std::async(std::launch::async, [&] {
      std::unique_ptr<Connection> connection;
      try {
        connection = std::make_unique<Connection>(run.request.endpoint);
      } catch (const ServerError&) {
        return;  // The account may be allowed fewer connections. The others do the work.
      }
      work(std::move(connection));
    }));
  }
  work(std::move(first));
  for (std::future<void>& other : others) other.get();
  // A later read of these tables, or a rollback, must find their reads ended.
  run.output.PrintStateIfReportsWait();
}

}  // namespace tap
