#include "tap-mysql/run/log_sync.h"

#include <algorithm>

#include "common/log.h"
#include "common/signals.h"
#include "tap-mysql/binlog/pass.h"
#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/run/retry.h"

namespace tap {
namespace {

using namespace binlog;  // NOLINT(google-build-using-namespace)

constexpr int kMostLoads = 5;

// Each attempt starts from the bookmarks of the last STATE.
class LogSync {
 public:
  LogSync(const Round& round, std::vector<Plan> plans, std::optional<singer::Time> follow_until,
          Failures& failures)
      : round_(round), plans_(std::move(plans)), follow_until_(follow_until), failures_(failures) {}

  void Sync() {
    const auto progress = [this] {
      return plans_.empty() ? 0 : round_.bookmarks.Saves(plans_.front().id);
    };
    const auto recover = [&](const singer::Error& error) {
      RollBack(error);
      const auto* const cause = dynamic_cast<const ServerError*>(&error);
      if (cause == nullptr || cause->number() != kLogUnreadable) return RemedyFor(error);
      // Once may be chance, such as a shutdown or a purge that the next attempt notices.
      if (std::exchange(unreadable_at_, progress()) == progress()) distrust_ = error.what();
      return Remedy::kAtOnce;
    };
    const auto failure = Persist({"binlog", round_.settings.retries, progress, recover}, [this] {
      while (!plans_.empty()) {
        try {
          return Attempt();
        } catch (const TableFailure& error) {
          RollBack(error);
          if (follow_until_ && error.code() == singer::ExitCode::kUsage) return;  // Plan again.
          Drop(error.id(), error);
        }
      }
    });
    if (failure) throw singer::Error(*failure);
  }

 private:
  // Where a table's changes begin, or else why it must be loaded, which is empty for a new table.
  struct Outset {
    std::optional<LogBookmark> bookmark;
    std::string why_not = {};
  };

  void Attempt() {
    std::optional<Source> source(std::in_place, round_.settings.endpoint);
    std::optional<std::vector<LoadedTable>> tables = FindLoaded(*source);
    for (int loads = 0; !tables; ++loads) {
      if (loads == kMostLoads) {
        throw singer::Error(
            "Tables cannot be loaded before their definitions change or the binlog is purged. Keep "
            "the binlog for longer.",
            singer::ExitCode::kRetry);
      }
      LoadTheOthers(*source);
      source.emplace(round_.settings.endpoint);  // Much may have happened meanwhile.
      tables = FindLoaded(*source);
    }
    if (tables->empty()) return;
    in_pass_ = true;
    Pass pass(round_, *source, *tables);
    pass.CatchUp();
    if (follow_until_ && failures_.empty()) pass.Follow(*follow_until_);
    pass.Finish();
    in_pass_ = false;
    for (const Plan& plan : plans_) {
      if (!loaded_.contains(plan.id)) round_.progress.EndTable();
    }
  }

  Outset OutsetOf(const Plan& plan, Source& source) {
    std::optional<LogBookmark> bookmark = round_.bookmarks.Find<LogBookmark>(plan);
    if (!bookmark) {
      return {{}, round_.bookmarks.HasUsable(plan.id) ? kPlanHasChanged : ""};
    }
    if (RefreshIsDue(plan, *bookmark, round_.started_at)) return {{}, kRefreshIsDue};
    if (!distrust_.empty()) return {{}, "the server cannot send its binlog: " + distrust_};
    Source::Located located = source.Locate(bookmark->position);
    if (!located.position) return {{}, located.why_not};
    if (located.position->server != bookmark->position.server) {
      if (!bookmark->position.server.empty() &&
          (!bookmark->newest_rows || *bookmark->newest_rows > bookmark->position.point)) {
        return {{}, "this is another server, which may lack rows that were read from the last"};
      }
      bookmark->newest_rows.reset();
    }
    bookmark->position = *located.position;
    return {bookmark};
  }

  // Nothing if a table is not loaded.
  std::optional<std::vector<LoadedTable>> FindLoaded(Source& source) {
    ForEachPlan([&](Plan& plan) { static_cast<void>(round_.bookmarks.Find<LogBookmark>(plan)); });
    std::vector<LoadedTable> tables;
    std::optional<LogPoint> end;
    for (const Plan& plan : plans_) {
      std::optional<LogBookmark> bookmark = OutsetOf(plan, source).bookmark;
      if (!bookmark || bookmark->IsLoading()) return std::nullopt;
      if (!bookmark->newest_rows && !end) end = LogEnd(source.connection());
      if (!bookmark->newest_rows) bookmark->newest_rows = end;
      tables.push_back({&plan, std::move(*bookmark)});
    }
    return tables;
  }

  void LoadTheOthers(Source& source) {
    const Position start = source.SettledEnd();
    RenewPlans(source.connection());
    std::vector<Plan> unloaded;
    std::map<std::string, Position> starts;
    for (const Plan& plan : plans_) {
      const auto [bookmark, why_not] = OutsetOf(plan, source);
      if (bookmark && !bookmark->IsLoading()) continue;
      if (!why_not.empty()) LogRereading(plan, why_not);
      starts[plan.id] = bookmark ? bookmark->position : start;
      unloaded.push_back(plan);
      loaded_.insert(plan.id);
    }
    if (unloaded.empty()) return;
    ReadSideBySide(round_, unloaded, std::make_unique<Connection>(round_.settings.endpoint),
                   failures_, starts);
    std::erase_if(plans_, [this](const Plan& plan) { return failures_.Has(plan.id); });
    distrust_.clear();
    unreadable_at_.reset();
  }

  // A load's plan must be no older than its start, or a change of definition could fall between.
  void RenewPlans(Connection& connection) {
    std::map<std::string, Table> current;
    std::vector<Table*> tables;
    for (const Plan& plan : plans_) {
      Table& table = current[plan.id];
      table.database = plan.table->database;
      table.name = plan.table->name;
      tables.push_back(&table);
    }
    DescribeTables(connection, tables);
    ForEachPlan([&](Plan& plan) {
      const Table& now = current.at(plan.id);
      if (now.Layout() != plan.table->Layout() ||
          now.primary_key.columns != plan.table->primary_key.columns ||
          !std::ranges::equal(now.foreign_keys, plan.table->foreign_keys, {}, &ForeignKey::name,
                              &ForeignKey::name)) {
        plan = Replan(connection, round_.settings, plan);
      }
    });
  }

  // Drops a table whose settings or bookmark `visit` finds wrong.
  void ForEachPlan(const std::function<void(Plan&)>& visit) {
    for (std::size_t i = plans_.size(); i-- > 0;) {
      try {
        visit(plans_[i]);
      } catch (const singer::SettingsError& error) {
        Drop(std::string(plans_[i].id), error);
      }
    }
  }

  void Drop(const std::string& id, const singer::Error& error) {
    Channel(round_.output).Fail(id, error.what());
    failures_.Add(id, error);
    std::erase_if(plans_, [&](const Plan& plan) { return plan.id == id; });
  }

  void RollBack(const singer::Error& error) {
    if (!std::exchange(in_pass_, false)) return;
    for (const Plan& plan : plans_) {
      if (singer::StopRequested()) break;
      round_.output.Add(
          {{.id = plan.id, .outcome = protocol::Outcome::kFailed, .error = error.what()}});
    }
    round_.output.PrintRollback();
  }

  const Round& round_;
  std::vector<Plan> plans_;
  std::optional<singer::Time> follow_until_;
  Failures& failures_;
  std::set<std::string> loaded_;
  bool in_pass_ = false;
  std::optional<std::uint64_t> unreadable_at_;  // The progress when the log last could not be read.
  std::string distrust_;                        // Why no bookmark can be used.
};

}  // namespace

void SyncFromLog(const Round& round, std::vector<Plan> plans,
                 std::optional<singer::Time> follow_until, Failures& failures) {
  LogSync(round, std::move(plans), follow_until, failures).Sync();
}

}  // namespace tap
