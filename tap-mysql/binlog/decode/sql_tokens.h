#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace tap::binlog {

// Walks through the words, names and signs of a statement. It skips comments, but not those that
// the server runs.
class SqlTokens {
 public:
  explicit SqlTokens(std::string_view sql) : rest_(sql) { Advance(); }

  [[nodiscard]] bool AtEnd() const { return kind_ == Kind::kEnd; }
  [[nodiscard]] bool AtName() const { return kind_ == Kind::kWord || kind_ == Kind::kQuotedName; }

  // Passes the token if it is one of `words`, which are keywords in upper case or signs.
  bool Accept(std::initializer_list<std::string_view> words);

  // Passes all tokens through the first of `words`. False if there is none.
  bool SkipThrough(std::initializer_list<std::string_view> words);

  // Passes any token, and returns it without its quotes.
  std::string Take();

 private:
  enum class Kind { kEnd, kWord, kQuotedName, kString, kSign };

  void Advance();
  void SkipBlanks();
  void ReadQuoted();

  std::string_view rest_;
  Kind kind_ = Kind::kEnd;
  std::string text_;
};

}  // namespace tap::binlog
