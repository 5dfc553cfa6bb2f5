#include "tap-mysql/run/worker.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/run/methods.h"
#include "tap-mysql/run/retry.h"

namespace tap {
namespace {

// Reads tables one after another over one connection, which it renews when it is lost.
class Worker {
 public:
  Worker(const Round& round, std::unique_ptr<Connection> connection)
      : round_(round), connection_(std::move(connection)), channel_(round.output) {}

  // Gives the table's failure, and throws the server's.
  std::optional<singer::Error> Sync(const Plan& plan, const binlog::Position* log_start) {
    bool outdated = false;
    bool reached_server = true;
    const auto recover = [&](const singer::Error& error) {
      reached_server = std::exchange(connection_, nullptr) != nullptr;
      channel_.Fail(plan.id, error.what());
      outdated |= RemedyFor(error) == Remedy::kAtOnce;
      return RemedyFor(error);
    };
    std::optional<singer::Error> failure =
        Persist({plan.id, round_.settings.retries, [&] { return round_.bookmarks.Saves(plan.id); },
                 recover},
                [&] {
                  if (!connection_) {
                    connection_ = std::make_unique<Connection>(round_.settings.endpoint);
                  }
                  if (outdated) {
                    return Attempt(Replan(*connection_, round_.settings, plan), log_start);
                  }
                  Attempt(plan, log_start);
                });
    if (failure && !reached_server) throw singer::Error(*failure);
    return failure;
  }

 private:
  void Attempt(const Plan& plan, const binlog::Position* log_start) {
    const PreparedRead read = Prepare(round_, plan, *connection_, log_start);
    if (read.needs_snapshot) connection_->BeginSnapshot();
    read.send(*connection_, channel_);
    round_.progress.EndTable();
    try {
      if (read.needs_snapshot) connection_->EndSnapshot();
    } catch (const ServerError&) {
      connection_.reset();  // The table is done. The next one connects again.
    }
  }

  const Round& round_;
  std::unique_ptr<Connection> connection_;
  Channel channel_;
};

// With a distant server, or many small tables, each end mostly waits for the other.
std::size_t CountWorkers(const Settings& settings, const Connection& connection,
                         std::size_t tables) {
  constexpr std::size_t kDistantWorkers = 8;
  constexpr std::size_t kManyTables = 100;
  constexpr std::size_t kManyTablesWorkers = 3;
  std::size_t usual = tables >= kManyTables ? kManyTablesWorkers : 1;
  if (connection.round_trip() >= kDistantRoundTrip) usual = kDistantWorkers;
  return std::min(settings.workers.value_or(usual), tables);
}

}  // namespace

void Failures::Add(const std::string& id, const singer::Error& error) {
  singer::Log(singer::LogLevel::kError, fmt::format("{}: {}", id, error.what()));
  const std::lock_guard lock(mutex_);
  code_ = ids_.empty() || code_ == error.code() ? error.code() : singer::ExitCode::kFailed;
  ids_.push_back(id);
}

bool Failures::empty() const {
  const std::lock_guard lock(mutex_);
  return ids_.empty();
}

bool Failures::Has(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::contains(ids_, id);
}

void Failures::ThrowIfAny() const {
  const std::lock_guard lock(mutex_);
  if (ids_.empty()) return;
  throw singer::Error(fmt::format("Not synced: {}.", singer::JoinFirstFew(ids_)), code_);
}

void ReadSideBySide(const Round& round, const std::vector<Plan>& plans,
                    std::unique_ptr<Connection> first, Failures& failures,
                    const std::map<std::string, binlog::Position>& log_starts) {
  const std::size_t workers = CountWorkers(round.settings, *first, plans.size());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&](std::unique_ptr<Connection> connection) {
    Worker worker(round, std::move(connection));
    try {
      for (std::size_t i = taken++; i < plans.size(); i = taken++) {
        const auto start = log_starts.find(plans[i].id);
        if (const auto failure =
                worker.Sync(plans[i], start == log_starts.end() ? nullptr : &start->second)) {
          failures.Add(plans[i].id, *failure);
        }
      }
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
        connection = std::make_unique<Connection>(round.settings.endpoint);
      } catch (const ServerError&) {
        return;  // The account may be allowed fewer connections. The others do the work.
      }
      work(std::move(connection));
    }));
  }
  work(std::move(first));
  for (std::future<void>& other : others) other.get();
  // A later read of these tables, or a rollback, must find their reads ended.
  round.output.PrintStateIfReportsWait();
}

void ReadTogether(const Round& round, const std::vector<Plan>& plans, Connection& connection) {
  const auto for_each_plan = [&](const auto& action) {
    for (std::size_t i = 0; i < plans.size(); ++i) {
      try {
        action(i);
      } catch (singer::Error& error) {
        error.Prefix(plans[i].id + ": ");
        throw;
      }
    }
  };
  std::vector<PreparedRead> reads;
  for_each_plan([&](std::size_t i) { reads.push_back(Prepare(round, plans[i], connection)); });
  connection.BeginSnapshot();
  Channel channel(round.output);
  for_each_plan([&](std::size_t i) {
    reads[i].send(connection, channel);
    round.progress.EndTable();
  });
}

}  // namespace tap
