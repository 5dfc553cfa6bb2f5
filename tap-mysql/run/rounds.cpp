#include "tap-mysql/run/rounds.h"

#include <algorithm>
#include <set>

#include "common/log.h"
#include "common/signals.h"
#include "common/text.h"
#include "tap-mysql/binlog/requirements.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/run/log_sync.h"
#include "tap-mysql/run/retry.h"

namespace tap {
namespace {

using protocol::Outcome;

constexpr std::chrono::hours kLongestRound(1);
constexpr std::chrono::minutes kHealthyRound(1);
// Where no pass over the binlog would see a table come back.
constexpr std::chrono::seconds kLookAgainAfter(5);

class Rounds {
 public:
  Rounds(const Settings& settings, const BookmarkStore& bookmarks, Output& output)
      : settings_(settings),
        bookmarks_(bookmarks),
        output_(output),
        follows_(settings.delivery.stay == Stay::kUntilStopped),
        connection_(std::make_unique<Connection>(settings.endpoint)) {}

  void Run() {
    const Retry retry = {follows_ ? "--follow" : "snapshot", settings_.retries,
                         [this] { return healthy_rounds_; },
                         [this](const singer::Error& error) { return Recover(error); }};
    do {
      if (const auto failure = Persist(retry, [this] { RunOne(); })) throw singer::Error(*failure);
    } while (follows_ && !singer::StopRequested());
  }

 private:
  Remedy Recover(const singer::Error& error) {
    if (follows_) {
      if (error.code() != singer::ExitCode::kRetry) {
        // A table may have vanished just as it was planned or read.
        return rounds_ > 1 ? Remedy::kWait : Remedy::kNone;
      }
      if (singer::Now() - begun_at_ > kHealthyRound) ++healthy_rounds_;
      return Remedy::kWaitForever;
    }
    // Tables of one snapshot cannot be retried one by one, so all are. Only hints can take rows
    // back.
    if (settings_.delivery.commits != Commits::kTogether ||
        settings_.delivery.hints == Hints::kOff || RemedyFor(error) == Remedy::kNone) {
      return Remedy::kNone;
    }
    output_.StartOver();
    return RemedyFor(error);
  }

  void RunOne() {
    ++rounds_;
    begun_at_ = singer::Now();
    auto connection =
        connection_ ? std::move(connection_) : std::make_unique<Connection>(settings_.endpoint);
    const singer::Time started_at = connection->Now();
    Plans made = PlanAll(*connection);
    Progress progress(made.plans.size());
    const Round round = {settings_, bookmarks_, output_, progress, started_at};
    Failures failures;
    ReportUnplanned(made, failures);

    singer::Time next_due = started_at + kLongestRound;
    std::vector<Plan> logged;
    std::vector<Plan> others;
    for (Plan& plan : made.plans) {
      if (const auto due = bookmarks_.WaitsUntil(plan, started_at)) {
        Channel(output_).End({{plan.id, Outcome::kSkipped}});
        progress.SkipTable();
        next_due = std::min(next_due, *due);
      } else if (plan.method == Method::kLogBased) {
        logged.push_back(std::move(plan));
      } else {
        next_due = std::min(next_due, started_at + plan.every.value_or(kLongestRound));
        others.push_back(std::move(plan));
      }
    }
    const auto clock_offset = connection->Now() - singer::Now();
    if (settings_.delivery.commits == Commits::kTogether) {
      failures.ThrowIfAny();
      ReadTogether(round, others, *connection);
    } else {
      ReadSideBySide(round, others, std::move(connection), failures);
    }
    const bool is_news = rounds_ == 1 || !logged.empty() || !others.empty();
    if (!logged.empty()) {
      SyncFromLog(round, std::move(logged), follows_ ? std::optional(next_due) : std::nullopt,
                  failures);
    } else if (follows_ && failures.empty()) {
      output_.PrintState();
      if (made.plans.empty() || !made.vanished.empty()) {
        next_due = std::min(next_due, started_at + kLookAgainAfter);
      }
      SleepWhileRead(next_due - clock_offset - singer::Now());
    }
    if (is_news) singer::LogInfo("{}", progress.Summary());
    failures.ThrowIfAny();
  }

  // Only the first round warns of the settings.
  Plans PlanAll(Connection& connection) const {
    const std::vector<std::string> synced = bookmarks_.Ours();
    Plans made = MakePlans(connection, settings_, synced);
    RefuseIfForbidden(made.problems);
    const binlog::Shortfalls lacking =
        binlog::FindShortfalls(connection, settings_.endpoint, made.plans);
    if (!lacking.fatal.empty()) throw singer::SettingsError(singer::Join(lacking.fatal, " "));
    if (rounds_ > 1) return made;
    for (const std::string& sentence : lacking.costly) singer::LogWarning("{}", sentence);
    if (made.plans.empty() && made.problems.empty()) {
      singer::LogWarning("No table is selected. {}", WhyNoTable(settings_, made));
    } else if (!made.views_left_out.empty() && synced.empty()) {
      singer::LogInfo("{}", made.advice_on_views);
    }
    return made;
  }

  // Each bookmark of ours gets a report in each round, so that no table goes stale in silence.
  void ReportUnplanned(const Plans& made, Failures& failures) {
    const std::vector<std::string> synced = bookmarks_.Ours();
    std::set<std::string> unselected(synced.begin(), synced.end());
    for (const Plan& plan : made.plans) unselected.erase(plan.id);
    const std::string why =
        "the table is gone, or the user may no longer read it. Its copy stays as it is.";
    for (const std::string& id : made.vanished) {
      unselected.erase(id);
      if (gone_.insert(id).second) singer::LogWarning("{}: {}", id, why);
      Channel(output_).End({{.id = id, .outcome = Outcome::kGone, .error = why},
                            bookmarks_.With(id, "plan", kPlanOfGone)});
    }
    for (const Problem& problem : made.problems) {
      unselected.erase(problem.id);
      Channel(output_).End(
          {{.id = problem.id, .outcome = Outcome::kFailed, .error = problem.message}});
      failures.Add(problem.id, singer::SettingsError(problem.message));
    }
    for (const std::string& id : unselected) output_.Add({{id, Outcome::kUnselected}});
  }

  const Settings& settings_;
  const BookmarkStore& bookmarks_;
  Output& output_;
  const bool follows_;
  // For the first round. It is made outside the retries, so that a wrong address fails at once.
  std::unique_ptr<Connection> connection_;
  std::uint64_t rounds_ = 0;
  std::uint64_t healthy_rounds_ = 0;
  singer::Time begun_at_;
  std::set<std::string> gone_;  // Those that have been warned of.
};

}  // namespace

void RunRounds(const Settings& settings, const BookmarkStore& bookmarks, Output& output) {
  try {
    Rounds(settings, bookmarks, output).Run();
  } catch (const singer::Interrupted&) {
    if (settings.delivery.stay == Stay::kUntilCurrent) throw;  // Otherwise it is how the run ends.
  }
}

}  // namespace tap
