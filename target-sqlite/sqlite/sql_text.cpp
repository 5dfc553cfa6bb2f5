#include "target-sqlite/sqlite/sql_text.h"

#include <sqlite3.h>

#include <algorithm>

#include "common/text.h"

namespace target {
namespace {

// The length of the quoted text, comment or single character that `sql` begins with.
std::size_t TokenLength(std::string_view sql) {
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] : {Pair("\"", "\""), Pair("'", "'"), Pair("`", "`"),
                                    Pair("[", "]"), Pair("/*", "*/"), Pair("--", "\n")}) {
    if (!sql.starts_with(open)) continue;
    const std::size_t end = sql.find(close, open.size());
    return end == std::string_view::npos ? sql.size() : end + close.size();
  }
  return 1;
}

}  // namespace

std::string QuoteName(std::string_view name) {
  return '"' + singer::ReplaceAll(name, "\"", "\"\"") + '"';
}

std::string QuoteText(std::string_view text) {
  return '\'' + singer::ReplaceAll(text, "'", "''") + '\'';
}

std::string QuoteNames(std::vector<std::string> names) {
  for (std::string& name : names) name = QuoteName(name);
  return singer::Join(names, ", ");
}

bool SameName(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         sqlite3_strnicmp(a.data(), b.data(), static_cast<int>(a.size())) == 0;
}

bool HasName(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& each) { return SameName(each, name); });
}

std::vector<std::string> SplitDefinitions(std::string_view create_table) {
  std::vector<std::string> definitions;
  std::string current;
  int depth = 0;
  while (!create_table.empty()) {
    const std::string_view token = create_table.substr(0, TokenLength(create_table));
    create_table.remove_prefix(token.size());
    if (depth == 1 && (token == "," || token == ")")) {
      definitions.emplace_back(singer::Trim(current));
      current.clear();
    } else if (depth > 0) {
      current += token.starts_with("/*") || token.starts_with("--") ? " " : token;
    }
    if (token == "(") ++depth;
    if (token == ")") --depth;
  }
  return definitions;
}

}  // namespace target
