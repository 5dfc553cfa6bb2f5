#include "tap-mysql/catalog/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/errors.h"
#include "common/text.h"
#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/catalog/table_settings.h"

namespace tap {
namespace {

// Empty for all but the system's.
std::vector<std::string> DatabasesToList(const Settings& settings, Purpose purpose) {
  const Endpoint& endpoint = settings.endpoint;
  std::vector<std::string> databases = settings.filter_dbs;
  if (settings.catalog) {
    for (const CatalogEntry& entry : *settings.catalog) {
      if (entry.database.empty() && endpoint.database.empty()) return {};
      databases.push_back(entry.database.empty() ? endpoint.database : entry.database);
    }
  } else if (databases.empty() && !endpoint.database.empty() &&
             (endpoint.database_from_url || purpose == Purpose::kSync)) {
    databases.push_back(endpoint.database);
  }
  return databases;
}

bool NamesStreamsByTable(const Settings& settings) {
  if (!settings.stream_names.empty()) return settings.stream_names == "table";
  return settings.endpoint.database_from_url && settings.filter_dbs.size() <= 1;
}

std::vector<Candidate> NameTables(std::vector<Table> tables, const Settings& settings) {
  std::map<std::string, int> uses;
  for (const Table& table : tables) ++uses[table.database + "-" + table.name];
  const bool by_table = NamesStreamsByTable(settings);
  std::vector<Candidate> candidates;
  for (Table& table : tables) {
    // a-b.c and a.b-c would otherwise share a name.
    const char* separator = uses[table.database + "-" + table.name] > 1 ? "." : "-";
    const std::string name = by_table ? table.name : table.database + separator + table.name;
    candidates.push_back({std::make_shared<Table>(std::move(table)), name, name, nullptr});
  }
  return candidates;
}

std::vector<Candidate> MatchCatalog(const std::vector<Candidate>& live, const Settings& settings,
                                    const Patterns& select, std::vector<Problem>& problems) {
  std::multimap<std::string, const Candidate*> by_name;
  for (const Candidate& candidate : live) {
    by_name.emplace(candidate.table->name, &candidate);
    by_name.emplace(candidate.Names().back(), &candidate);
  }
  const bool by_patterns_alone =
      !settings.select.empty() && std::ranges::none_of(*settings.catalog, &CatalogEntry::selected);
  std::vector<Candidate> matched;
  for (const CatalogEntry& entry : *settings.catalog) {
    if (!entry.selected && !by_patterns_alone) continue;
    const std::string& database =
        entry.database.empty() ? settings.endpoint.database : entry.database;
    const auto [first, last] = by_name.equal_range(entry.table);
    const bool is_only_one = std::distance(first, last) == 1;
    const auto found = std::find_if(first, last, [&](const auto& each) {
      return database.empty() ? is_only_one || each.second->id == entry.id
                              : each.second->table->database == database;
    });
    if (found != last) {
      const std::string& stream = NamesStreamsByTable(settings) ? found->second->stream : entry.id;
      const bool fixed =
          !entry.stream.empty() && (entry.stream != entry.table || settings.stream_names.empty());
      matched.push_back({found->second->table, entry.id, fixed ? entry.stream : stream, &entry});
    } else if (select.Admit({entry.id, entry.table})) {
      std::vector<std::string> names;
      for (const auto& each : by_name) names.push_back(each.first);
      problems.push_back(
          {entry.id, fmt::format("the table {}.{} does not exist, or the user has no SELECT on it. "
                                 "Deselect it, or discover the catalog again.{}",
                                 database, entry.table, singer::DidYouMean(entry.table, names))});
    }
  }
  return matched;
}

// A pattern for a table that has `vanished` is no mistake.
void CheckPatterns(const std::vector<Candidate>& known, const std::vector<Candidate>& vanished,
                   const Settings& settings, std::vector<Problem>& problems) {
  std::vector<std::string> names;
  for (const auto* candidates : {&known, &vanished}) {
    for (const Candidate& candidate : *candidates) {
      for (std::string& name : candidate.Names()) names.push_back(std::move(name));
    }
  }
  if (settings.catalog) {
    for (const CatalogEntry& entry : *settings.catalog) names.push_back(entry.id);
  }
  std::vector<std::string> entries;
  for (const auto& entry : settings.tables) {
    entries.push_back(entry.first);
    if (entry.first.starts_with('!')) {
      problems.push_back(
          {"", fmt::format("In tables, \"{}\" cannot exclude. Use select for that.", entry.first)});
    }
  }
  for (const auto& [setting, patterns] :
       {std::pair("select", settings.select), {"tables", entries}}) {
    for (const std::string& sentence : Patterns(patterns).Unmatched(names, "table")) {
      problems.push_back({"", fmt::format("In {}, {}", setting, sentence)});
    }
  }
  for (const std::string& database : settings.filter_dbs) {
    if (std::ranges::none_of(known, [&](const Candidate& each) {
          return singer::Lower(each.table->database) == singer::Lower(database);
        })) {
      problems.push_back({database,
                          "filter_dbs names this database, but it has no table that the "
                          "user may read. Check its name and the grants."});
    }
  }
}

void CheckNamesDiffer(const std::vector<Candidate>& chosen, std::vector<Problem>& problems) {
  for (const auto member : {&Candidate::stream, &Candidate::id}) {
    std::map<std::string, const Table*> owners;
    for (const Candidate& candidate : chosen) {
      const Table& table = *candidate.table;
      const auto [owner, added] = owners.emplace(candidate.*member, &table);
      if (added) continue;
      problems.push_back(
          {"", fmt::format("{}.{} and {}.{} would both be the stream {}. Set stream_names to "
                           "database-table, or select only one.",
                           owner->second->database, owner->second->name, table.database, table.name,
                           candidate.*member)});
      return;
    }
  }
}

// The `synced` streams that have no table now. With a catalog, MatchCatalog finds them.
std::vector<Candidate> FindVanished(const std::vector<Candidate>& live, const Settings& settings,
                                    const std::vector<std::string>& synced) {
  if (settings.catalog) return {};
  std::set<std::string> known;
  std::set<std::string> databases(settings.filter_dbs.begin(), settings.filter_dbs.end());
  if (databases.empty()) databases.insert(settings.endpoint.database);
  for (const Candidate& candidate : live) {
    known.insert({candidate.id, candidate.Names().back()});
    databases.insert(candidate.table->database);
  }
  std::vector<Candidate> vanished;
  for (const std::string& id : synced) {
    if (known.contains(id)) continue;
    for (const std::string& database : databases) {
      const std::string prefix = NamesStreamsByTable(settings) ? "" : database + "-";
      if (!id.starts_with(prefix)) continue;
      const auto table = std::make_shared<Table>();
      table->database = database;
      table->name = id.substr(prefix.size());
      vanished.push_back({table, id, id});
      break;
    }
  }
  return vanished;
}

}  // namespace

void RefuseIfForbidden(const std::vector<Problem>& problems) {
  constexpr std::size_t kMostShown = 10;
  std::vector<std::string> messages;
  for (const Problem& problem : problems) {
    if (problem.id.empty() && messages.size() < kMostShown) messages.push_back(problem.message);
  }
  if (!messages.empty()) throw singer::SettingsError(singer::Join(messages, " "));
}

std::vector<std::string> Candidate::Names() const {
  return {table->name, id, stream, table->database + "." + table->name,
          table->database + "-" + table->name};
}

TableSettings Candidate::SettingsIn(const Settings& settings) const {
  static const TableOptions kNoCatalog;
  return {settings.for_all_tables, entry == nullptr ? kNoCatalog : entry->settings, settings.tables,
          Names()};
}

Selection SelectTables(Connection& connection, const Settings& settings, Purpose purpose,
                       const std::vector<std::string>& synced) {
  std::vector<Problem> problems;
  const std::vector<Candidate> live =
      NameTables(ListTables(connection, DatabasesToList(settings, purpose)), settings);
  const std::vector<Candidate> missing = FindVanished(live, settings, synced);
  CheckPatterns(live, missing, settings, problems);
  const Patterns select(settings.select);
  std::vector<std::string> vanished;
  for (const Candidate& candidate : missing) {
    const std::vector<std::string> names = candidate.Names();
    if (!select.Admit(names)) continue;
    if (std::ranges::find_first_of(names, settings.select) == names.end()) {
      vanished.push_back(candidate.id);
    } else {
      problems.push_back({candidate.id,
                          "the table is gone, or the user may no longer read it. If that is meant, "
                          "take it out of select."});
    }
  }
  std::vector<Candidate> chosen =
      settings.catalog ? MatchCatalog(live, settings, select, problems) : live;
  std::vector<std::string> views_left_out;
  std::erase_if(chosen, [&](const Candidate& candidate) {
    const std::vector<std::string> names = candidate.Names();
    if (!select.Admit(names)) return true;
    const bool asked_for = candidate.entry != nullptr || purpose == Purpose::kDiscover ||
                           select.AskFor(names) ||
                           std::ranges::any_of(settings.tables, [&](const auto& entry) {
                             return std::ranges::contains(names, entry.first);
                           });
    if (asked_for || !candidate.table->is_view) return false;
    views_left_out.push_back(candidate.stream);
    return true;
  });
  CheckNamesDiffer(chosen, problems);
  std::vector<Table*> tables;
  tables.reserve(chosen.size());
  for (const Candidate& candidate : chosen) tables.push_back(candidate.table.get());
  DescribeTables(connection, tables);
  return {std::move(chosen), std::move(vanished), std::move(views_left_out), std::move(problems)};
}

}  // namespace tap
