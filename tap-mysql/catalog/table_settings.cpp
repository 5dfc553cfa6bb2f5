#include "tap-mysql/catalog/table_settings.h"

#include <algorithm>

#include "common/json.h"
#include "tap-mysql/catalog/patterns.h"

namespace tap {

using singer::Json;

TableSettings::TableSettings(const Json& settings, const Json& from_catalog,
                             const std::vector<std::string>& names) {
  Apply(settings, Layer::kTopLevel);
  Apply(from_catalog, Layer::kCatalog);
  std::multimap<std::pair<Layer, std::size_t>, const Json*> entries;
  for (const auto& [pattern, entry] : singer::Member(settings, "tables").items()) {
    if (std::ranges::find(names, pattern) != names.end()) {
      entries.insert({{Layer::kTable, pattern.size()}, &entry});
    } else if (pattern.find_first_of("*?[") != std::string::npos &&
               Patterns({pattern}).Admit(names)) {
      entries.insert({{Layer::kGlob, pattern.size()}, &entry});
    }
  }
  for (const auto& [rank, entry] : entries) Apply(*entry, rank.first);
}

void TableSettings::Apply(const Json& settings, Layer layer) {
  for (std::string& pattern : List("columns")) {
    if (settings.contains("columns") && pattern.starts_with('!')) {
      exclusions_.push_back(std::move(pattern));
    }
  }
  for (const auto& [name, value] : settings.items()) values_[name] = {&value, layer};
}

Layer TableSettings::LayerOf(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? Layer::kNowhere : found->second.second;
}

bool TableSettings::IsOwn(std::string_view name) const {
  return LayerOf(name) == Layer::kTable || LayerOf(name) == Layer::kCatalog;
}

std::string TableSettings::Text(std::string_view name) const {
  return Has(name) ? singer::TextOf(*values_.find(name)->second.first) : "";
}

std::vector<std::string> TableSettings::List(std::string_view name) const {
  return Has(name) ? TextsOf(*values_.find(name)->second.first) : std::vector<std::string>();
}

std::vector<std::string> TableSettings::ColumnPatterns() const {
  std::vector<std::string> patterns = List("columns");
  patterns.insert(patterns.end(), exclusions_.begin(), exclusions_.end());
  return patterns;
}

std::vector<std::string> TextsOf(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& item : list) texts.push_back(singer::TextOf(item));
  return texts;
}

}  // namespace tap
