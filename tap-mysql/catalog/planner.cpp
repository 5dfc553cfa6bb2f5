#include "tap-mysql/catalog/planner.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/catalog/foreign_key_rules.h"
#include "tap-mysql/catalog/grants.h"
#include "tap-mysql/catalog/method.h"
#include "tap-mysql/catalog/patterns.h"
#include "tap-mysql/mysql/server_error.h"

namespace tap {
namespace {

using singer::Json;
using singer::Member;

constexpr std::string_view kNoColumns =
    "it has no column that the user may read. It may be a broken view, or have been dropped.";

void DescribeCandidates(Connection& connection, const std::vector<Candidate>& candidates) {
  std::vector<Table*> tables;
  tables.reserve(candidates.size());
  for (const Candidate& candidate : candidates) tables.push_back(candidate.table.get());
  DescribeTables(connection, tables);
}

TableSettings SettingsFor(const Candidate& candidate, const Request& request) {
  static const Json kNoCatalog;
  return {request.settings, candidate.entry == nullptr ? kNoCatalog : candidate.entry->settings,
          candidate.Names()};
}

// A column that the catalog does not know is new. It is read, unless the catalog shows that someone
// chose among this table's columns, perhaps to keep secrets out.
bool CatalogSelects(const CatalogEntry& entry, const Column& column) {
  if (const auto found = entry.columns.find(column.name); found != entry.columns.end()) {
    return found->second.selected;
  }
  if (std::ranges::all_of(entry.columns, [](const auto& each) { return each.second.selected; })) {
    return true;
  }
  singer::LogWarning("{}: leaving out the column {}, which is not in the catalog. Add it there.",
                     entry.id, column.name);
  return false;
}

void ChooseFields(const Candidate& candidate, const Patterns& patterns, Plan& plan) {
  const CatalogEntry* entry = candidate.entry;
  for (const Column& column : plan.table->columns) {
    Field field{&column};
    field.is_key = std::ranges::count(plan.key, &column) > 0;
    const bool needed = field.is_key || std::ranges::count(plan.replication_key, &column) > 0;
    if (!needed && !(patterns.Admit({singer::Lower(column.name)}) &&
                     (entry == nullptr || CatalogSelects(*entry, column)))) {
      continue;
    }
    if (entry != nullptr && entry->columns.contains(column.name)) {
      field.spelling = SpellingFor(column, entry->columns.at(column.name).schema);
    }
    plan.fields.push_back(field);
  }
  if (plan.fields.empty()) throw TableError("no column is selected. Select one, or not the table.");
}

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

Plan PlanTable(Connection& connection, Grants& grants, const Request& request,
               const Candidate& candidate) {
  if (candidate.table->columns.empty()) throw TableError(std::string(kNoColumns));
  Table& table = *candidate.table;
  ReadForeignKeyRules(connection, table);
  table.may_hide_foreign_keys =
      std::ranges::any_of(table.columns, &Column::stamped_by_server) && !grants.CoverWhole(table);
  const TableSettings settings = SettingsFor(candidate, request);
  const Endpoint& endpoint = request.endpoint;
  Plan plan;
  plan.table = candidate.table;
  plan.id = candidate.id;
  plan.stream = candidate.stream;
  plan.source = request.settings.value(
      "source_name",
      fmt::format("{}/{}", endpoint.IsLocal() ? "localhost" : singer::Lower(endpoint.host),
                  plan.table->database));
  ChooseMethod(settings, plan);
  // A position in the binlog names its own server, and may outlive a failover.
  if (endpoint.IsLocal() && !request.settings.contains("source_name") &&
      plan.method != Method::kLogBased) {
    plan.server = connection.identity();
  }
  ApplyControls(settings, plan);
  CheckWhere(connection, plan);
  // As in MySQL, letter case does not count in a column's name.
  std::vector<std::string> patterns = settings.ColumnPatterns();
  for (std::string& pattern : patterns) pattern = singer::Lower(pattern);
  ChooseFields(candidate, Patterns(patterns), plan);
  return plan;
}

// A pattern that serves many tables must match in one table of the source, which a run of only some
// tables cannot tell. It then settles for refusing what looks like a slip.
void CheckColumnPatterns(const std::vector<Candidate>& candidates, const Request& request,
                         std::vector<Problem>& problems) {
  const bool narrowed = request.settings.contains("select") || request.catalog;
  for (const std::string setting : {"columns", "replication_key"}) {
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> names_in_reach;
    for (const Candidate& candidate : candidates) {
      const TableSettings settings = SettingsFor(candidate, request);
      const bool is_key = setting == "replication_key";
      const std::vector<std::string> own =
          settings.IsOwn(setting) ? settings.List(setting) : std::vector<std::string>();
      for (const std::string& pattern :
           is_key ? settings.List(setting) : settings.ColumnPatterns()) {
        const bool is_own = std::ranges::count(own, pattern) > 0;
        if (is_own && is_key) continue;  // That fails its own table alone.
        auto& names = names_in_reach[{is_own ? " of " + candidate.id : "", singer::Lower(pattern)}];
        for (const Column& column : candidate.table->columns)
          names.push_back(singer::Lower(column.name));
      }
    }
    for (const auto& [written, names] : names_in_reach) {
      const auto& [owner, pattern] = written;
      const bool harmless = pattern.starts_with('!') || setting == "replication_key";
      if (owner.empty() && narrowed && harmless &&
          singer::DidYouMean(pattern.substr(pattern[0] == '!' ? 1 : 0), names).empty())
        continue;
      for (const std::string& sentence : Patterns({pattern}).Unmatched(names, "column")) {
        problems.push_back({"", fmt::format("In {}{}, {}", setting, owner, sentence)});
      }
    }
  }
}

void WarnOfUnusedBounds(const Request& request, const std::vector<Plan>& plans) {
  for (const auto& [name, bound] :
       {std::pair("start_date", &Plan::start), {"end_date", &Plan::end}}) {
    if (request.settings.contains(name) && !plans.empty() &&
        std::ranges::none_of(
            plans, [member = bound](const Plan& plan) { return (plan.*member).has_value(); })) {
      singer::LogWarning(
          "{} limits no table, since none has a replication_key that it fits. See --plan.", name);
    }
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

Plans MakePlans(Connection& connection, const Request& request) {
  const auto [candidates, vanished, problems] = SelectTables(connection, request, Purpose::kSync);
  Plans made{{}, problems, vanished};
  DescribeCandidates(connection, candidates);
  CheckColumnPatterns(candidates, request, made.problems);
  Grants grants(connection);
  std::set<std::string> refusals;
  for (const Candidate& candidate : candidates) {
    try {
      made.plans.push_back(PlanTable(connection, grants, request, candidate));
    } catch (const TableError& error) {
      made.problems.push_back({candidate.id, error.what()});
    } catch (const singer::SettingsError& error) {
      if (!refusals.insert(error.what()).second) continue;
      made.problems.push_back({"", fmt::format("{}: {}", candidate.id, error.what())});
    }
  }
  for (Plan& plan : made.plans) LinkReferences(plan, made.plans);
  WarnOfUnusedBounds(request, made.plans);
  return made;
}

Plan Replan(Connection& connection, const Request& request, const Plan& outdated) {
  Candidate candidate{std::make_shared<Table>(), outdated.id, outdated.stream, nullptr};
  candidate.table->database = outdated.table->database;
  candidate.table->name = outdated.table->name;
  candidate.table->is_view = outdated.table->is_view;
  if (request.catalog) {
    candidate.entry = &*std::ranges::find(*request.catalog, outdated.id, &CatalogEntry::id);
  }
  DescribeCandidates(connection, {candidate});
  Grants grants(connection);
  Plan plan = PlanTable(connection, grants, request, candidate);
  LinkReferences(plan, {});
  return plan;
}

Json Discover(Connection& connection, const Request& request) {
  auto [candidates, vanished, problems] = SelectTables(connection, request, Purpose::kDiscover);
  RefuseIfForbidden(problems);
  DescribeCandidates(connection, candidates);
  Json streams = Json::array();
  for (const Candidate& candidate : candidates) {
    if (candidate.table->columns.empty()) {
      problems.push_back({candidate.id, std::string(kNoColumns)});
      continue;
    }
    streams.push_back(DescribeStream(*candidate.table, candidate.id));
    if (request.settings.contains("select")) {
      streams.back()["metadata"][0]["metadata"]["selected"] = true;
    }
  }
  for (const Problem& problem : problems) singer::LogWarning("{}: {}", problem.id, problem.message);
  return {{"streams", std::move(streams)}};
}

void RefuseIfForbidden(const std::vector<Problem>& problems) {
  constexpr std::size_t kMostShown = 10;
  std::vector<std::string> messages;
  for (const Problem& problem : problems) {
    if (problem.id.empty() && messages.size() < kMostShown) messages.push_back(problem.message);
  }
  if (!messages.empty()) throw singer::SettingsError(singer::Join(messages, " "));
}

}  // namespace tap
