#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tap-mysql/catalog/table.h"

namespace tap::binlog {

// What only the server can say about the text that a logged value stands for.
class Lexicon {
 public:
  virtual ~Lexicon() = default;

  // The UTF-8 of the 256 characters of `charset` that are `prefix` and one more byte. Empty for
  // those that are none.
  [[nodiscard]] virtual std::vector<std::string> Characters(const std::string& charset,
                                                            std::string_view prefix) = 0;

  // The text of an ENUM's index or of a SET's bits, if a row still holds that value.
  [[nodiscard]] virtual std::optional<std::string> Label(const Table& table, const Column& column,
                                                         std::uint64_t value) = 0;
};

}  // namespace tap::binlog
