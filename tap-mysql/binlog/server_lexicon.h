#pragma once

#include "tap-mysql/binlog/decode/lexicon.h"
#include "tap-mysql/mysql/connection.h"

namespace tap::binlog {

// Answers each question with a query, and so throws ServerError. The connection must outlive it.
class ServerLexicon : public Lexicon {
 public:
  explicit ServerLexicon(Connection& connection) : connection_(connection) {}

  std::vector<std::string> Characters(const std::string& charset, std::string_view prefix) override;
  std::optional<std::string> Label(const Table& table, const Column& column,
                                   std::uint64_t value) override;

 private:
  Connection& connection_;
};

}  // namespace tap::binlog
