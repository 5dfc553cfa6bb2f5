#include "tap-mysql/catalog/planner.h"

#include <algorithm>
#include <set>

#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/catalog/collations.h"
#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/catalog/fields.h"
#include "tap-mysql/catalog/foreign_keys.h"
#include "tap-mysql/catalog/method.h"
#include "tap-mysql/mysql/connection.h"

namespace tap {
namespace {

void CheckWhere(Connection& connection, const Plan& plan) {
  if (plan.where.empty()) return;
  try {
    connection.Query(
        fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 0", plan.QuotedTable(), plan.Filter()));
  } catch (const ServerError& error) {
    if (error.code() == singer::ExitCode::kRetry) throw;
    throw TableError(fmt::format(
        "the server refuses the setting where: {}. Give a condition alone, as in \"id > 3\".",
        error.what()));
  }
}

Plan PlanTable(Connection& connection, Collations& collations, const Settings& settings,
               const Candidate& candidate) {
  if (candidate.table->columns.empty()) throw TableError(std::string(kNoColumns));
  Table& table = *candidate.table;
  ReadForeignKeyRules(connection, table);
  const TableSettings own = candidate.SettingsIn(settings);
  const Endpoint& endpoint = settings.endpoint;
  Plan plan;
  plan.table = candidate.table;
  plan.id = candidate.id;
  plan.stream = candidate.stream;
  plan.source = settings.source_name.value_or(
      fmt::format("{}/{}", endpoint.IsLocal() ? "localhost" : singer::Lower(endpoint.host),
                  plan.table->database));
  plan.primary_key_is_caseless = collations.KeyIsCaseless(table);
  ChooseMethod(own, plan);
  // A position in the binlog names its own server, and may outlive a failover.
  if (endpoint.IsLocal() && !settings.source_name && plan.method != Method::kLogBased) {
    plan.server = connection.identity();
  }
  ApplyControls(own, plan);
  CheckWhere(connection, plan);
  ChooseFields(candidate, own, plan);
  return plan;
}

// Adds a problem for each method that does not go with `snapshot` or with staying.
void AddConflicts(const Settings& settings, Plans& made) {
  const auto is_logged = [](const Plan& plan) { return plan.method == Method::kLogBased; };
  if (settings.delivery.commits == Commits::kTogether &&
      (settings.delivery.stay == Stay::kUntilStopped ||
       std::ranges::any_of(made.plans, is_logged))) {
    made.problems.push_back(
        {"",
         "snapshot run cannot be used with LOG_BASED or --follow. Leave it out: "
         "tables from the binlog are committed together anyway."});
  }
  if (settings.delivery.stay == Stay::kUntilCurrent) return;
  for (const Plan& plan : made.plans) {
    if (is_logged(plan) || plan.every > singer::Duration::zero()) continue;
    made.problems.push_back(
        {"", fmt::format(R"({}: --follow needs LOG_BASED for it, or an every such as "1 min".)",
                         plan.id)});
  }
}

void WarnOfUnusedBounds(const Settings& settings, const std::vector<Plan>& plans) {
  for (const auto& [name, bound] :
       {std::pair("start_date", &Plan::start), {"end_date", &Plan::end}}) {
    if (settings.for_all_tables.contains(name) && !plans.empty() &&
        std::ranges::none_of(
            plans, [member = bound](const Plan& plan) { return (plan.*member).has_value(); })) {
      singer::LogWarning(
          "{} limits no table, since none has a replication_key that it fits. See --plan.", name);
    }
  }
}

void WarnOfUnusedKey(const Settings& settings, const std::vector<Plan>& plans) {
  const auto is_set = [](const Plan& plan) { return plan.reason.starts_with("set in"); };
  if (settings.for_all_tables.contains("key") && !plans.empty() &&
      std::ranges::all_of(plans, is_set)) {
    singer::LogWarning("key applies to no table, since each has its method already. See --plan.");
  }
}

// A parent that this run does not read may still be in the copy, under the name it would have.
void LinkReferences(Plan& plan, const std::vector<Plan>& plans) {
  for (const ForeignKey& key : plan.table->foreign_keys) {
    const auto parent = std::ranges::find_if(plans, [&](const Plan& each) {
      return each.table->name == key.parent_table && each.table->database == key.parent_database;
    });
    if (parent != plans.end()) {
      plan.references.push_back({&key, parent->stream});
    } else if (plan.stream != plan.table->name) {
      plan.references.push_back({&key, key.parent_database + "-" + key.parent_table});
    } else if (key.parent_database == plan.table->database) {
      plan.references.push_back({&key, key.parent_table});
    }
  }
}

}  // namespace

Plans MakePlans(Connection& connection, const Settings& settings,
                const std::vector<std::string>& synced) {
  const auto [candidates, vanished, views, problems] =
      SelectTables(connection, settings, Purpose::kSync, synced);
  Plans made{{}, problems, vanished, views};
  // The flag replaces the setting, and would lift its exclusions.
  if (!views.empty()) {
    made.advice_on_views = fmt::format(
        "Views are left out, since one may show a column that you exclude: {}. To copy a view too, "
        "{}",
        singer::JoinFirstFew(views),
        !settings.select.empty() ? "add * and its name to the patterns that you have in select."
                                 : "name it: --select '*' --select NAME");
  }
  CheckColumnPatterns(candidates, settings, made.problems);
  Collations collations(connection);
  std::set<std::string> refusals;
  for (const Candidate& candidate : candidates) {
    try {
      made.plans.push_back(PlanTable(connection, collations, settings, candidate));
    } catch (const TableError& error) {
      made.problems.push_back({candidate.id, error.what()});
    } catch (const singer::SettingsError& error) {
      if (!refusals.insert(error.what()).second) continue;
      made.problems.push_back({"", fmt::format("{}: {}", candidate.id, error.what())});
    }
  }
  for (Plan& plan : made.plans) LinkReferences(plan, made.plans);
  AddConflicts(settings, made);
  WarnOfUnusedBounds(settings, made.plans);
  WarnOfUnusedKey(settings, made.plans);
  return made;
}

std::string WhyNoTable(const Settings& settings, const Plans& made) {
  if (!made.views_left_out.empty()) return made.advice_on_views;
  return settings.catalog ? "Set \"selected\": true in the catalog, or use --select."
                          : "Check select, the database and the user's SELECT privilege.";
}

Plan Replan(Connection& connection, const Settings& settings, const Plan& outdated) {
  Candidate candidate{std::make_shared<Table>(), outdated.id, outdated.stream, nullptr};
  candidate.table->database = outdated.table->database;
  candidate.table->name = outdated.table->name;
  candidate.table->is_view = outdated.table->is_view;
  if (settings.catalog) {
    candidate.entry = &*std::ranges::find(*settings.catalog, outdated.id, &CatalogEntry::id);
  }
  DescribeTables(connection, {candidate.table.get()});
  Collations collations(connection);
  Plan plan = PlanTable(connection, collations, settings, candidate);
  LinkReferences(plan, {});
  return plan;
}

}  // namespace tap
