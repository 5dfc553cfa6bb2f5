#pragma once

#include <string>
#include <vector>

// The text of a case. docs/testing.md describes the language.
namespace singer::test {

// "[server] verb argument: text", where the text goes on in indented lines.
struct Step {
  int line = 0;
  std::string server;  // "mysql" or "mariadb", if the step is for that one alone.
  std::string verb;
  std::string argument;
  std::string text;
};

struct Variant {
  std::string name;  // Empty for a case without `each` lines.
  std::vector<Step> steps;
};

// The steps once for every `each name: a | b` line, with ${1} and ${2} filled in.
[[nodiscard]] std::vector<Variant> ParseCase(const std::string& text);

// Fills in ${1..100}, a table of numbers.
[[nodiscard]] std::string ExpandNumbers(std::string text);

}  // namespace singer::test
