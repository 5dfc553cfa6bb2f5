#include "tap-mysql/catalog/fields.h"

#include <algorithm>
#include <map>

#include "common/log.h"
#include "common/text.h"
#include "tap-mysql/catalog/method.h"
#include "tap-mysql/catalog/table_settings.h"

namespace tap {
namespace {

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

}  // namespace

void ChooseFields(const Candidate& candidate, const TableSettings& settings, Plan& plan) {
  // As in MySQL, letter case does not count in a column's name.
  std::vector<std::string> written = settings.ColumnPatterns();
  for (std::string& pattern : written) pattern = singer::Lower(pattern);
  const Patterns patterns(written);
  const CatalogEntry* entry = candidate.entry;
  for (const Column& column : plan.table->columns) {
    Field field{&column};
    field.is_key = std::ranges::contains(plan.key, &column);
    const bool needed = field.is_key || std::ranges::contains(plan.replication_key, &column);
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

void CheckColumnPatterns(const std::vector<Candidate>& candidates, const Settings& settings,
                         std::vector<Problem>& problems) {
  const bool narrowed = !settings.select.empty() || settings.catalog;
  for (const std::string setting : {"columns", "replication_key", "key"}) {
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> names_in_reach;
    for (const Candidate& candidate : candidates) {
      const TableSettings table = candidate.SettingsIn(settings);
      const bool is_key = setting != "columns";
      const std::vector<std::string> own =
          table.IsOwn(setting) ? table.List(setting) : std::vector<std::string>();
      for (const std::string& pattern : is_key ? table.List(setting) : table.ColumnPatterns()) {
        const bool is_own = std::ranges::contains(own, pattern);
        if (is_own && is_key) continue;  // That fails its own table alone.
        auto& names = names_in_reach[{is_own ? " of " + candidate.id : "", singer::Lower(pattern)}];
        for (const Column& column : candidate.table->columns) {
          names.push_back(singer::Lower(column.name));
        }
      }
    }
    for (const auto& [written, names] : names_in_reach) {
      const auto& [owner, pattern] = written;
      const bool harmless = pattern.starts_with('!') || setting != "columns";
      if (owner.empty() && narrowed && harmless &&
          singer::DidYouMean(pattern.substr(pattern[0] == '!' ? 1 : 0), names).empty()) {
        continue;
      }
      for (const std::string& sentence : Patterns({pattern}).Unmatched(names, "column")) {
        problems.push_back({"", fmt::format("In {}{}, {}", setting, owner, sentence)});
      }
    }
  }
}

}  // namespace tap
