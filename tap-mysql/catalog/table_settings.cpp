#include "tap-mysql/catalog/table_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/json.h"
#include "common/text.h"

namespace tap {
namespace {

bool MatchesAny(const std::string& pattern, const std::vector<std::string>& names) {
  return std::ranges::any_of(
      names, [&](const std::string& name) { return singer::MatchesGlob(pattern, name); });
}

}  // namespace

Patterns::Patterns(const std::vector<std::string>& written) {
  for (const std::string& pattern : written) {
    if (pattern.starts_with('!')) {
      excludes_.push_back(pattern.substr(1));
    } else {
      includes_.push_back(pattern);
    }
  }
}

bool Patterns::Admit(const std::vector<std::string>& names) const {
  const auto matches = [&](const std::string& pattern) { return MatchesAny(pattern, names); };
  return std::ranges::none_of(excludes_, matches) &&
         (includes_.empty() || std::ranges::any_of(includes_, matches));
}

bool Patterns::AskFor(const std::vector<std::string>& names) const {
  return std::ranges::any_of(includes_, [&](const std::string& pattern) {
    return pattern != "*" && MatchesAny(pattern, names);
  });
}

std::vector<std::string> Patterns::Unmatched(const std::vector<std::string>& names,
                                             std::string_view what) const {
  std::vector<std::string> sentences;
  for (const auto* patterns : {&includes_, &excludes_}) {
    for (const std::string& pattern : *patterns) {
      if (MatchesAny(pattern, names)) continue;
      sentences.push_back(fmt::format("\"{}{}\" matches no {}.{}",
                                      patterns == &excludes_ ? "!" : "", pattern, what,
                                      pattern.contains(',') ? " Give each name by itself."
                                                            : singer::DidYouMean(pattern, names)));
    }
  }
  return sentences;
}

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
    if (std::ranges::contains(names, pattern)) {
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
  patterns.append_range(exclusions_);
  return patterns;
}

}  // namespace tap
