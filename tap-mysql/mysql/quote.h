#pragma once

#include <string>
#include <string_view>

namespace tap {

[[nodiscard]] std::string QuoteName(std::string_view name);

// A string literal that takes the collation of the column that it is compared with.
// REQUIRES: the session of a Connection, in which backslashes escape.
[[nodiscard]] std::string QuoteText(std::string_view text);

}  // namespace tap
