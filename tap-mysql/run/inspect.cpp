#include "tap-mysql/run/inspect.h"

#include "common/io.h"
#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/binlog/requirements.h"
#include "tap-mysql/catalog/advice.h"
#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/catalog/planner.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/read/table_sql.h"

namespace tap {
namespace {

using singer::ExitCode;
using singer::Json;

std::string_view DeletesOf(const Plan& plan) {
  if (plan.method == Method::kFullTable) return "by replacing";
  if (plan.method == Method::kLogBased) return "from the binlog";
  return plan.detect_deletes ? "detected" : "not detected";
}

std::string BoundText(const Bound& bound) {
  if (!bound.from_run_start) return bound.value;
  const bool past = *bound.from_run_start < singer::Duration::zero();
  return fmt::format("{} {} the run",
                     singer::FormatDuration(std::chrono::abs(*bound.from_run_start)),
                     past ? "before" : "after");
}

// The reason, and the controls that apply to this table.
std::string Remarks(const Plan& plan) {
  std::vector<std::string> remarks = {plan.reason};
  if (!plan.where.empty()) remarks.push_back("where " + plan.where);
  if (plan.start) remarks.push_back("from " + BoundText(*plan.start));
  if (plan.end) remarks.push_back("until " + BoundText(*plan.end));
  if (plan.every) remarks.push_back("every " + singer::FormatDuration(*plan.every));
  if (plan.full_refresh_every) {
    remarks.push_back("whole every " + singer::FormatDuration(*plan.full_refresh_every));
  }
  if (const std::size_t left_out = plan.table->columns.size() - plan.fields.size(); left_out > 0) {
    remarks.push_back(
        fmt::format("{} of {} columns left out", left_out, plan.table->columns.size()));
  }
  return singer::Join(remarks, "; ");
}

std::string PlanAsText(const Settings& settings, const Plans& made) {
  if (made.plans.empty()) {
    if (!made.problems.empty()) return "";
    return "No table would be read. " + singer::Printable(WhyNoTable(settings, made)) + "\n";
  }
  std::vector<std::vector<std::string>> rows = {
      {"TABLE", "ROWS", "SIZE", "METHOD", "KEY", "DELETES", "REASON"}};
  std::string advice;
  for (const Plan& plan : made.plans) {
    const Table& table = *plan.table;
    rows.push_back(
        {plan.stream, table.is_view ? "" : "~" + singer::WithCommas(table.estimated_rows),
         table.is_view ? "" : singer::FormatBytes(table.estimated_bytes),
         std::string(NameOf(plan.method)), singer::Join(NamesOf(plan.replication_key), ", "),
         std::string(DeletesOf(plan)), Remarks(plan)});
    for (const std::string& line : AdviceFor(plan)) advice += singer::Printable(line) + "\n";
  }
  if (!made.views_left_out.empty()) advice += singer::Printable(made.advice_on_views) + "\n";
  return singer::AlignColumns(rows) + (advice.empty() ? "" : "\n" + advice);
}

// Lets a scheduler split a backfill. Two look-ups in the primary key.
Json KeyRangeOf(Connection& connection, const Plan& plan) {
  const std::vector<std::string>& primary = plan.table->primary_key.columns;
  if (primary.size() != 1 || NamesOf(plan.key) != primary || !IsInteger(plan.key[0]->kind) ||
      !plan.key[0]->data_type.ends_with("int") || !plan.where.empty()) {
    return nullptr;
  }
  const std::vector<std::string> ends = connection.Query(TableSql(plan).SelectKeyEnds()).at(0);
  return ends[0].empty() ? Json() : Json::array({Json::parse(ends[0]), Json::parse(ends[1])});
}

std::string PlanAsJson(Connection& connection, const Plans& made) {
  Json tables = Json::array();
  for (const Plan& plan : made.plans) {
    tables.push_back({{"stream", plan.stream},
                      {"id", plan.id},
                      {"database", plan.table->database},
                      {"table", plan.table->name},
                      {"rows", plan.table->estimated_rows},
                      {"bytes", plan.table->estimated_bytes},
                      {"method", NameOf(plan.method)},
                      {"replication_key", NamesOf(plan.replication_key)},
                      {"key_properties", NamesOf(plan.key)},
                      {"key_range", KeyRangeOf(connection, plan)},
                      {"deletes", DeletesOf(plan)},
                      {"reason", plan.reason},
                      {"advice", AdviceFor(plan)}});
  }
  return singer::Dump({{"tables", std::move(tables)}, {"views_left_out", made.views_left_out}}, 2) +
         "\n";
}

Plans MakeCheckedPlans(Connection& connection, const Settings& settings) {
  Plans made = MakePlans(connection, settings);
  const auto [fatal, costly] = binlog::FindShortfalls(connection, settings.endpoint, made.plans);
  for (const std::vector<std::string>& sentences : {fatal, costly}) {
    for (const std::string& sentence : sentences) made.problems.push_back({"", sentence});
  }
  return made;
}

ExitCode LogProblems(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) {
    singer::Log(singer::LogLevel::kError,
                problem.id.empty() ? problem.message : problem.id + ": " + problem.message);
  }
  return problems.empty() ? ExitCode::kDone : ExitCode::kUsage;
}

}  // namespace

ExitCode PrintCatalog(const Settings& settings) {
  Connection connection(settings.endpoint);
  auto [candidates, vanished, views, problems] =
      SelectTables(connection, settings, Purpose::kDiscover, {});
  RefuseIfForbidden(problems);
  Json streams = Json::array();
  for (const Candidate& candidate : candidates) {
    if (candidate.table->columns.empty()) {
      problems.push_back({candidate.id, std::string(kNoColumns)});
      continue;
    }
    streams.push_back(DescribeStream(*candidate.table, candidate.id));
    if (!settings.select.empty()) {
      streams.back()["metadata"][0]["metadata"]["selected"] = true;
    }
  }
  for (const Problem& problem : problems) singer::LogWarning("{}: {}", problem.id, problem.message);
  // Meltano reads a catalog by lines of at most 64 KiB.
  singer::WriteStdout(singer::Dump({{"streams", std::move(streams)}}, 2) + "\n");
  return ExitCode::kDone;
}

ExitCode PrintPlan(const Settings& settings, Format format) {
  Connection connection(settings.endpoint);
  const Plans made = MakeCheckedPlans(connection, settings);
  singer::WriteStdout(format == Format::kJson ? PlanAsJson(connection, made)
                                              : PlanAsText(settings, made));
  return LogProblems(made.problems);
}

ExitCode TestSource(const Settings& settings) {
  Connection connection(settings.endpoint);
  Plans made = MakeCheckedPlans(connection, settings);
  for (const Plan& plan : made.plans) {
    const TableSql table(plan);
    try {
      connection.Query(table.Select(table.Fields().list) + " LIMIT 0");
    } catch (const ServerError& error) {
      if (error.IsConnectionLost()) throw;
      made.problems.push_back(
          {plan.id, fmt::format("{}. Check the user's SELECT privilege{}.", error.what(),
                                plan.where.empty() ? "" : ", and where")});
    }
  }
  if (made.plans.empty() && made.problems.empty()) {
    made.problems.push_back({"", "No table is selected. " + WhyNoTable(settings, made)});
  }
  if (made.problems.empty()) {
    singer::LogInfo("Connected to {}. All that is selected can be read: {}.",
                    settings.endpoint.Describe(), singer::Counted(made.plans.size(), "table"));
  }
  return LogProblems(made.problems);
}

}  // namespace tap
