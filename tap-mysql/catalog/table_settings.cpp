#include "tap-mysql/catalog/table_settings.h"

#include <algorithm>

#include "common/json.h"
#include "common/text.h"
#include "tap-mysql/catalog/patterns.h"

namespace tap {

TableOptions TableOptionsIn(const singer::Json& object) {
  TableOptions options;
  for (const auto& [name, value] : object.items()) {
    if (!value.is_object()) options[name] = singer::TextsOf(value);
  }
  return options;
}

TableSettings::TableSettings(const TableOptions& for_all, const TableOptions& from_catalog,
                             const std::vector<std::pair<std::string, TableOptions>>& tables,
                             const std::vector<std::string>& names) {
  Apply(for_all, Layer::kTopLevel);
  Apply(from_catalog, Layer::kCatalog);
  std::multimap<std::pair<Layer, std::size_t>, const TableOptions*> entries;
  for (const auto& [pattern, entry] : tables) {
    if (std::ranges::find(names, pattern) != names.end()) {
      entries.insert({{Layer::kTable, pattern.size()}, &entry});
    } else if (pattern.find_first_of("*?[") != std::string::npos &&
               Patterns({pattern}).Admit(names)) {
      entries.insert({{Layer::kGlob, pattern.size()}, &entry});
    }
  }
  for (const auto& [rank, entry] : entries) Apply(*entry, rank.first);
}

void TableSettings::Apply(const TableOptions& settings, Layer layer) {
  for (std::string& pattern : List("columns")) {
    if (settings.contains("columns") && pattern.starts_with('!')) {
      exclusions_.push_back(std::move(pattern));
    }
  }
  for (const auto& [name, value] : settings) values_[name] = {&value, layer};
}

Layer TableSettings::LayerOf(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? Layer::kNowhere : found->second.second;
}

bool TableSettings::IsOwn(std::string_view name) const {
  return LayerOf(name) == Layer::kTable || LayerOf(name) == Layer::kCatalog;
}

std::string TableSettings::Text(std::string_view name) const {
  return singer::Join(List(name), ",");
}

std::vector<std::string> TableSettings::List(std::string_view name) const {
  return Has(name) ? *values_.at(name).first : std::vector<std::string>();
}

std::vector<std::string> TableSettings::ColumnPatterns() const {
  std::vector<std::string> patterns = List("columns");
  patterns.insert(patterns.end(), exclusions_.begin(), exclusions_.end());
  return patterns;
}

}  // namespace tap
