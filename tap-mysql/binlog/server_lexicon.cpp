#include "tap-mysql/binlog/server_lexicon.h"

#include <fmt/core.h>

#include "common/text.h"
#include "tap-mysql/mysql/quote.h"

namespace tap::binlog {

std::vector<std::string> ServerLexicon::Characters(const std::string& charset,
                                                   std::string_view prefix) {
  std::string hex;
  for (const char byte : prefix) hex += fmt::format("{:02X}", static_cast<unsigned char>(byte));
  std::vector<std::string> codes;
  for (int last = 0; last < 256; ++last) {
    codes.push_back(fmt::format("CONVERT(x'{}{:02X}' USING {})", hex, last, QuoteName(charset)));
  }
  return connection_.Query("SELECT " + singer::Join(codes, ", ")).at(0);
}

std::optional<std::string> ServerLexicon::Label(const Table& table, const Column& column,
                                                std::uint64_t value) {
  const TextRows rows = connection_.Query(
      fmt::format("SELECT {0} FROM {1} WHERE CAST({0} + 0 AS UNSIGNED) = {2} LIMIT 1",
                  QuoteName(column.name), table.QuotedName(), value));
  return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
}

}  // namespace tap::binlog
