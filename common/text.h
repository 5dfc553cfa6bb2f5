#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace singer {

// Letter case here is that of ASCII.
[[nodiscard]] std::string Lower(std::string_view text);
[[nodiscard]] std::string Upper(std::string_view text);

// Without the byte order mark that some editors put before UTF-8.
[[nodiscard]] std::string_view WithoutBom(std::string_view text);
[[nodiscard]] bool HasUtf16Bom(std::string_view text);

[[nodiscard]] std::string_view Trim(std::string_view text);
[[nodiscard]] std::vector<std::string> Split(std::string_view text, char separator);
[[nodiscard]] std::string Join(const std::vector<std::string>& parts, std::string_view separator);
// For people: "a, b, c", or the first ten of many and "and 5 more".
[[nodiscard]] std::string JoinFirstFew(const std::vector<std::string>& names);
[[nodiscard]] std::string ReplaceAll(std::string_view text, std::string_view from,
                                     std::string_view to);

// The whole of `text` as a decimal integer.
[[nodiscard]] std::optional<std::int64_t> ParseInteger(std::string_view text);

// A count as a server prints it. Zero for anything else, such as the empty text of a NULL.
[[nodiscard]] std::uint64_t CountIn(std::string_view text);

// true, yes, on and 1, or their opposites, in any case.
[[nodiscard]] std::optional<bool> ParseBoolean(std::string_view text);

// Undoes a URL's %XX escapes. A % that begins none stands for itself.
[[nodiscard]] std::string PercentDecode(std::string_view text);

// Whether `name` is `pattern` itself or matches it as a shell glob.
[[nodiscard]] bool MatchesGlob(const std::string& pattern, const std::string& name);

// " Did you mean "x"?" for the candidate that `typed` is a likely slip for, or else nothing.
[[nodiscard]] std::string DidYouMean(std::string_view typed,
                                     const std::vector<std::string>& candidates);

// 1234567 as "1,234,567".
[[nodiscard]] std::string WithCommas(std::uint64_t number);
// "16 kB", "127 MB", "1.5 GB".
[[nodiscard]] std::string FormatBytes(std::uint64_t bytes);
// "1 row", "1,204 rows".
[[nodiscard]] std::string Counted(std::uint64_t count, std::string_view noun);

// `text` with control characters escaped, so that it cannot drive a terminal or forge a log line.
[[nodiscard]] std::string Printable(std::string_view text);

// Printable cells in left-aligned columns, a line for each row.
[[nodiscard]] std::string AlignColumns(const std::vector<std::vector<std::string>>& rows);

}  // namespace singer
