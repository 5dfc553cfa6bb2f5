#include "target-sqlite/sqlite/sql_text.h"

#include <sqlite3.h>

#include <algorithm>
#include <cctype>

#include "common/text.h"

namespace target {
namespace {

// The length of the quoted text, comment, word or single character that `sql` begins with.
std::size_t TokenLength(std::string_view sql) {
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] : {Pair("\"", "\""), Pair("'", "'"), Pair("`", "`"),
                                    Pair("[", "]"), Pair("/*", "*/"), Pair("--", "\n")}) {
    if (!sql.starts_with(open)) continue;
    const std::size_t end = sql.find(close, open.size());
    return end == std::string_view::npos ? sql.size() : end + close.size();
  }
  const auto* const end = std::ranges::find_if_not(sql, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80;
  });
  return std::max<std::size_t>(1, static_cast<std::size_t>(end - sql.begin()));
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

std::string WithBinaryTerms(std::string_view create_index) {
  std::string sql;
  bool collated = false;
  for (int depth = 0; !create_index.empty();) {
    const std::string_view token = create_index.substr(0, TokenLength(create_index));
    const bool ends_term = depth == 1 && (token == "," || token == ")");
    if (ends_term || (depth == 1 && (SameName(token, "ASC") || SameName(token, "DESC")))) {
      if (!collated) sql += " COLLATE BINARY ";
      if (token == ")") break;
      collated = !ends_term;
    }
    collated |= depth == 1 && SameName(token, "COLLATE");
    if (token == "(") ++depth;
    if (token == ")") --depth;
    sql += token;
    create_index.remove_prefix(token.size());
  }
  return sql.append(create_index);
}

}  // namespace target
