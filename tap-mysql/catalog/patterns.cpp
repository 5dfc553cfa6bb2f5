#include "tap-mysql/catalog/patterns.h"

#include <fmt/core.h>

#include <algorithm>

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
      sentences.push_back(
          fmt::format("\"{}{}\" matches no {}.{}", patterns == &excludes_ ? "!" : "", pattern, what,
                      pattern.find(',') == std::string::npos ? singer::DidYouMean(pattern, names)
                                                             : " Give each name by itself."));
    }
  }
  return sentences;
}

}  // namespace tap
