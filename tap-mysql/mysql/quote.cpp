#include "tap-mysql/mysql/quote.h"

#include "common/text.h"

namespace tap {

using singer::ReplaceAll;

std::string QuoteName(std::string_view name) { return "`" + ReplaceAll(name, "`", "``") + "`"; }

std::string QuoteText(std::string_view text) {
  return "'" + ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "'", "''") + "'";
}

}  // namespace tap
