#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace target {

[[nodiscard]] std::string QuoteName(std::string_view name);
[[nodiscard]] std::string QuoteText(std::string_view text);

// Quoted, and separated by commas.
[[nodiscard]] std::string QuoteNames(std::vector<std::string> names);

// SQLite ignores the case of ASCII letters in names.
[[nodiscard]] bool SameName(std::string_view a, std::string_view b);
[[nodiscard]] bool HasName(const std::vector<std::string>& names, std::string_view name);

// The column definitions and then the constraints of a CREATE TABLE, without comments.
[[nodiscard]] std::vector<std::string> SplitDefinitions(std::string_view create_table);

// A CREATE INDEX in which each term that names no collation is given BINARY.
[[nodiscard]] std::string WithBinaryTerms(std::string_view create_index);

}  // namespace target
