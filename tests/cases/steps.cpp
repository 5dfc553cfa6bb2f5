#include "tests/cases/steps.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "tests/support/server.h"

namespace singer::test {
namespace {

Step ParseStep(std::string_view line, int number) {
  Step step = {.line = number};
  if (line.starts_with('[')) {
    step.server = line.substr(1, line.find(']') - 1);
    line = Trim(line.substr(line.find(']') + 1));
  }
  const std::string_view head = line.substr(0, line.find(':'));
  step.verb = head.substr(0, head.find(' '));
  step.argument = Trim(head.substr(step.verb.size()));
  step.text = Trim(line.substr(std::min(head.size() + 1, line.size())));
  return step;
}

std::vector<Step> ParseSteps(const std::string& text) {
  std::vector<Step> steps;
  int number = 0;
  for (const std::string& line : Split(text, '\n')) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with("  ") && !steps.empty()) {
      steps.back().text += (steps.back().text.empty() ? "" : "\n") + line.substr(2);
    } else {
      steps.push_back(ParseStep(line, number));
    }
  }
  return steps;
}

Variant Instantiate(const Step& each, std::vector<Step> steps) {
  int number = 0;
  for (const std::string& value : Split(each.text, '|')) {
    const std::string slot = fmt::format("${{{}}}", ++number);
    for (Step& step : steps) step.text = ReplaceAll(step.text, slot, Trim(value));
  }
  return {each.argument, std::move(steps)};
}

}  // namespace

std::vector<Variant> ParseCase(const std::string& text) {
  std::vector<Step> headings;
  std::vector<Step> steps;
  for (const Step& step : ParseSteps(text)) {
    (step.verb == "each" ? headings : steps).push_back(step);
  }
  if (headings.empty()) return {{"", steps}};
  std::vector<Variant> variants;
  variants.reserve(headings.size());
  for (const Step& each : headings) variants.push_back(Instantiate(each, steps));
  return variants;
}

std::string ExpandNumbers(std::string text) {
  for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 1)) {
    const std::string inside = text.substr(at + 2, text.find('}', at) - at - 2);
    const std::size_t dots = inside.find("..");
    if (dots == std::string::npos) continue;
    text.replace(at, inside.size() + 3,
                 Numbers(std::stoi(inside), std::stoi(inside.substr(dots + 2))));
  }
  return text;
}

}  // namespace singer::test
