#include "tap-mysql/sync/sync.h"

#include <atomic>
#include <cstdlib>
#include <future>

#include "common/log.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/mysql/server_error.h"
#include "tap-mysql/sync/worker.h"

namespace tap {
namespace {

// Waiting for a distant server leaves both ends idle, so more connections cost it little.
std::size_t CountWorkers(const singer::Json& settings, const Connection& connection,
                         std::size_t tables) {
  constexpr std::chrono::milliseconds kDistant(5);
  constexpr std::size_t kDistantWorkers = 8;
  const std::size_t usual = connection.round_trip() >= kDistant ? kDistantWorkers : 1;
  return std::min(settings.value("workers", usual), tables);
}

void SyncSideBySide(const Run& run, const std::vector<Plan>& plans,
                    std::unique_ptr<Connection> first, Failures& failures) {
  const std::size_t workers = CountWorkers(run.request.settings, *first, plans.size());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&](std::unique_ptr<Connection> connection) {
    Worker worker(run, failures, std::move(connection));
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
}

}  // namespace

void SyncTables(const Request& request, Refresh refresh, Output& output) {
  const singer::Json& settings = request.settings;
  std::optional<BatchOptions> batches = BatchOptionsFrom(settings);
  auto connection = std::make_unique<Connection>(request.endpoint);
  const singer::Time started_at = connection->Now();
  const Plans made = MakePlans(*connection, request);
  RefuseIfForbidden(made.problems);
  if (made.plans.empty() && made.problems.empty()) {
    singer::LogWarning("No table is selected. {}",
                       request.catalog
                           ? "Set \"selected\": true in the catalog, or use --select."
                           : "The user can see none; check the database and the grants.");
  }

  Progress progress(made.plans.size());
  const bool under_meltano = std::getenv("MELTANO_PROJECT_ROOT") != nullptr;
  const Run run{request,
                output,
                progress,
                refresh,
                started_at,
                std::move(batches),
                settings.value("metrics", under_meltano)};
  Failures failures;
  for (const Problem& problem : made.problems) {
    Channel(output).Fail(problem.id, problem.message);
    failures.Add(problem.id, singer::SettingsError(problem.message));
  }
  if (settings["snapshot"] == "run") {
    failures.ThrowIfAny();
    Worker(run, failures, std::move(connection)).SyncTogether(made.plans);
  } else {
    SyncSideBySide(run, made.plans, std::move(connection), failures);
  }
  singer::LogInfo("{}", progress.Summary());
  failures.ThrowIfAny();
}

}  // namespace tap
