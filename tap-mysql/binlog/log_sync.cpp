#include "tap-mysql/binlog/log_sync.h"

#include <algorithm>

#include "common/log.h"
#include "common/signals.h"
#include "tap-mysql/binlog/first_load.h"
#include "tap-mysql/binlog/pass.h"
#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/mysql/server_error.h"
#include "tap-mysql/sync/back_off.h"
#include "tap-mysql/sync/side_by_side.h"

namespace tap::binlog {
namespace {

// How often a run starts over for a cause that should not recur, such as a change of definition.
constexpr int kMostRestarts = 5;

// Each attempt starts from the bookmarks of the last STATE.
class LogSync {
 public:
  LogSync(const Run& run, std::vector<Plan> plans, std::optional<singer::Time> follow_until,
          Failures& failures)
      : run_(run), plans_(std::move(plans)), follow_until_(follow_until), failures_(failures) {}

  void Sync() {
    BackOff back_off(run_.request.settings);
    for (int restarts = 0; !plans_.empty();) {
      const singer::Json before = run_.output.BookmarkOf(plans_.front().id);
      try {
        return Attempt();
      } catch (const TableFailure& failure) {
        RollBack(failure);
        if (follow_until_ && failure.code() == singer::ExitCode::kUsage) return;  // Plan again.
        Drop(failure.id(), failure);
      } catch (const ServerError& error) {
        RollBack(error);
        singer::ThrowIfStopRequested();
        const bool advanced =
            !plans_.empty() && before != run_.output.BookmarkOf(plans_.front().id);
        if (advanced) back_off.Reset();
        if (error.number() == kLogUnreadable) {
          // Once may be chance, such as a shutdown or a purge that the next attempt notices.
          if (unreadable_ && !advanced) distrust_ = error.what();
          unreadable_ = true;
        }
        const bool passing = error.IsSchemaChange() || error.number() == kLogUnreadable;
        if (passing && restarts++ < kMostRestarts) continue;
        if (!error.IsConnectionLost() || !back_off.Wait("binlog", error)) throw;
      } catch (const singer::Error& error) {
        RollBack(error);
        throw;
      }
    }
  }

 private:
  // Where a table's changes begin, or else why it must be loaded, which is empty for a new table.
  struct Standing {
    std::optional<LogBookmark> bookmark;
    std::string why_not = {};
  };

  void Attempt() {
    std::optional<Source> source(std::in_place, run_.request.endpoint);
    std::optional<std::vector<LoadedTable>> tables = FindLoaded(*source);
    for (int loads = 0; !tables; ++loads) {
      if (loads == kMostRestarts) {
        throw singer::Error(
            "Tables cannot be loaded before their definitions change or the binlog is purged. Keep "
            "the binlog for longer.",
            singer::ExitCode::kRetry);
      }
      LoadTheOthers(*source);
      source.emplace(run_.request.endpoint);  // Much may have happened meanwhile.
      tables = FindLoaded(*source);
    }
    if (tables->empty()) return;
    in_pass_ = true;
    Pass pass(run_, *source, *tables);
    pass.CatchUp();
    if (follow_until_ && failures_.empty()) pass.Follow(*follow_until_);
    pass.Finish();
    in_pass_ = false;
    for (const Plan& plan : plans_) {
      if (!loaded_.contains(plan.id)) run_.progress.EndTable();
    }
  }

  Standing StandingOf(const Plan& plan, Source& source) {
    const singer::Json written = run_.BookmarkOf(plan.id);
    std::optional<LogBookmark> bookmark = ParseLogBookmark(written, plan);
    if (!bookmark) {
      return {{}, written.contains("plan") ? "its columns, keys or settings have changed" : ""};
    }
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
    ForEachPlan(
        [&](Plan& plan) { static_cast<void>(ParseLogBookmark(run_.BookmarkOf(plan.id), plan)); });
    std::vector<LoadedTable> tables;
    std::optional<LogPoint> end;
    for (const Plan& plan : plans_) {
      std::optional<LogBookmark> bookmark = StandingOf(plan, source).bookmark;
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
      const auto [bookmark, why_not] = StandingOf(plan, source);
      if (bookmark && !bookmark->IsLoading()) continue;
      if (!why_not.empty()) {
        singer::LogInfo("{}: reading the table again, because {}.", plan.id, why_not);
      }
      starts[plan.id] = bookmark ? bookmark->position : start;
      unloaded.push_back(plan);
      loaded_.insert(plan.id);
    }
    if (unloaded.empty()) return;
    SyncSideBySide(run_, unloaded, std::make_unique<Connection>(run_.request.endpoint), failures_,
                   [&](const Run& run, const Plan& plan, Connection&) {
                     return PrepareFirstLoad(run, plan, starts.at(plan.id));
                   });
    std::erase_if(plans_, [this](const Plan& plan) { return failures_.Has(plan.id); });
    distrust_.clear();
    unreadable_ = false;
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
      if (LayoutOf(now) != LayoutOf(*plan.table) ||
          now.primary_key.columns != plan.table->primary_key.columns ||
          !std::ranges::equal(now.foreign_keys, plan.table->foreign_keys, {}, &ForeignKey::name,
                              &ForeignKey::name)) {
        plan = Replan(connection, run_.request, plan);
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
    Channel(run_.output).Fail(id, error.what());
    failures_.Add(id, error);
    std::erase_if(plans_, [&](const Plan& plan) { return plan.id == id; });
  }

  void RollBack(const singer::Error& error) {
    if (!std::exchange(in_pass_, false)) return;
    for (const Plan& plan : plans_) {
      if (singer::StopRequested()) break;
      run_.output.AddReport({.id = plan.id, .outcome = Outcome::kFailed, .error = error.what()});
    }
    run_.output.PrintRollback();
  }

  const Run& run_;
  std::vector<Plan> plans_;
  std::optional<singer::Time> follow_until_;
  Failures& failures_;
  std::set<std::string> loaded_;
  bool in_pass_ = false;
  bool unreadable_ = false;
  std::string distrust_;  // Why no bookmark can be used.
};

}  // namespace

void SyncFromLog(const Run& run, std::vector<Plan> plans, std::optional<singer::Time> follow_until,
                 Failures& failures) {
  // The caller has seen that they are due.
  for (Plan& plan : plans) plan.every.reset();
  // Without hints only a version replaces a table, and rows in files carry none.
  Run own = run;
  if (run.output.hints() == Hints::kOff) own.batches.reset();
  LogSync(own, std::move(plans), follow_until, failures).Sync();
}

}  // namespace tap::binlog
