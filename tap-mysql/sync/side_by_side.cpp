#include "tap-mysql/sync/side_by_side.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "tap-mysql/mysql/server_error.h"

namespace tap {
namespace {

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
