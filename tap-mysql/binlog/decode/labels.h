#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tap-mysql/binlog/decode/lexicon.h"

namespace tap::binlog {

// The texts of an ENUM or a SET, of which the log holds only numbers. The arguments must outlive
// it.
class Labels {
 public:
  Labels(const Table& table, const Column& column, Lexicon& lexicon);

  // False if the text cannot be known.
  [[nodiscard]] bool Append(std::uint64_t value, std::string& out);

 private:
  [[nodiscard]] bool AppendDeclared(std::uint64_t value, std::string& out) const;

  const Table& table_;
  const Column& column_;
  Lexicon& lexicon_;
  bool is_set_;
  // Nothing where information_schema may have damaged a label.
  std::vector<std::optional<std::string>> declared_;
  std::map<std::uint64_t, std::string> asked_;
};

}  // namespace tap::binlog
