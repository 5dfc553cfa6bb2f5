#include "tap-mysql/round.h"

#include <algorithm>

#include "common/log.h"
#include "common/settings.h"
#include "common/signals.h"
#include "common/text.h"
#include "tap-mysql/binlog/log_sync.h"
#include "tap-mysql/binlog/requirements.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/sync/bookmark.h"
#include "tap-mysql/sync/side_by_side.h"

namespace tap {
namespace {

// When the first of the tables that the log does not keep current is to be read again.
singer::Time NextDue(const Run& run, const std::vector<Plan>& plans) {
  constexpr std::chrono::hours kLongestRound(1);
  singer::Time next = run.started_at + kLongestRound;
  for (const Plan& plan : plans) {
    const singer::Json bookmark = run.BookmarkOf(plan.id);
    const auto synced_at = singer::ParseTime(singer::TextOf(singer::Member(bookmark, "synced_at")));
    const bool waits = synced_at && !IsDue(plan, bookmark, run.started_at);
    next = std::min(next, (waits ? *synced_at : run.started_at) + plan.every.value());
  }
  return next;
}

Plans PlanRound(Connection& connection, const Request& request, Round round) {
  Plans made = MakePlans(connection, request);
  RefuseIfForbidden(made.problems);
  const binlog::Shortfalls lacking =
      binlog::FindShortfalls(connection, request.endpoint, made.plans);
  if (!lacking.fatal.empty()) throw singer::SettingsError(singer::Join(lacking.fatal, " "));
  if (round == Round::kLater) return made;
  for (const std::string& sentence : lacking.costly) singer::LogWarning("{}", sentence);
  const bool selects_nothing = made.plans.empty() && made.problems.empty();
  if (!made.views_left_out.empty() && selects_nothing) {
    singer::LogWarning("No table is selected. {}", made.advice_on_views);
  } else if (!made.views_left_out.empty() && request.synced.empty()) {
    singer::LogInfo("{}", made.advice_on_views);
  } else if (selects_nothing) {
    singer::LogWarning("No table is selected. {}",
                       request.catalog ? "Set \"selected\": true in the catalog, or use --select."
                                       : "Check select, the database and the user's grants.");
  }
  return made;
}

void SyncPlans(const Run& run, const std::vector<Plan>& plans,
               std::unique_ptr<Connection> connection, Failures& failures) {
  // A table that is not due goes with the others, whose worker skips it.
  std::vector<Plan> logged;
  std::vector<Plan> others;
  for (const Plan& plan : plans) {
    const bool from_log =
        plan.method == Method::kLogBased && IsDue(plan, run.BookmarkOf(plan.id), run.started_at);
    (from_log ? logged : others).push_back(plan);
  }
  const auto clock_offset = connection->Now() - singer::Now();
  SyncSideBySide(run, others, std::move(connection), failures);
  const auto until =
      run.request.stay == Stay::kUntilCurrent ? std::nullopt : std::optional(NextDue(run, others));
  if (!logged.empty()) {
    binlog::SyncFromLog(run, std::move(logged), until, failures);
  } else if (until && failures.empty()) {
    run.output.PrintState();
    singer::Sleep(*until - clock_offset - singer::Now());
  }
}

// Says so once. Should a table of that name come back, it is read whole.
void ForgetVanished(const std::string& id, Output& output) {
  singer::Json bookmark = output.BookmarkOf(id);
  if (bookmark["plan"].is_null()) return;
  for (singer::Json& member : bookmark) member = nullptr;
  const std::string why =
      "the table is gone, or the user may no longer read it. Its copy stays as it is.";
  singer::LogWarning("{}: {}", id, why);
  Channel(output).End(
      {.id = id, .outcome = Outcome::kSkipped, .bookmark = singer::Dump(bookmark), .error = why});
}

}  // namespace

void SyncRound(const Request& request, Refresh refresh, Round round, Output& output) {
  const singer::Json& settings = request.settings;
  std::optional<BatchOptions> batches = BatchOptionsFrom(settings);
  auto connection = std::make_unique<Connection>(request.endpoint);
  const singer::Time started_at = connection->Now();
  const Plans made = PlanRound(*connection, request, round);

  Progress progress(made.plans.size());
  const Run run{request,
                output,
                progress,
                refresh,
                started_at,
                std::move(batches),
                settings.value("metrics", singer::IsRunByMeltano())};
  for (const std::string& id : made.vanished) ForgetVanished(id, output);
  Failures failures;
  for (const Problem& problem : made.problems) {
    Channel(output).Fail(problem.id, problem.message);
    failures.Add(problem.id, singer::SettingsError(problem.message));
  }
  if (settings["snapshot"] == "run") {
    failures.ThrowIfAny();
    Worker(run, failures, std::move(connection)).SyncTogether(made.plans);
  } else {
    SyncPlans(run, made.plans, std::move(connection), failures);
  }
  singer::LogInfo("{}", progress.Summary());
  failures.ThrowIfAny();
}

}  // namespace tap
