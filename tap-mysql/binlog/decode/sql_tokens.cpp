#include "tap-mysql/binlog/decode/sql_tokens.h"

#include <algorithm>
#include <cctype>

namespace tap::binlog {
namespace {

bool IsWordByte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

}  // namespace

bool SqlTokens::Accept(std::initializer_list<std::string_view> words) {
  const auto matches = [this](std::string_view word) {
    return std::ranges::equal(text_, word, {}, [](unsigned char c) { return std::toupper(c); });
  };
  if ((kind_ != Kind::kWord && kind_ != Kind::kSign) || std::ranges::none_of(words, matches)) {
    return false;
  }
  Advance();
  return true;
}

bool SqlTokens::SkipThrough(std::initializer_list<std::string_view> words) {
  for (; !AtEnd(); Advance()) {
    if (Accept(words)) return true;
  }
  return false;
}

std::string SqlTokens::Take() {
  std::string text = text_;
  Advance();
  return text;
}

void SqlTokens::Advance() {
  SkipBlanks();
  text_.clear();
  if (rest_.empty()) {
    kind_ = Kind::kEnd;
  } else if (rest_[0] == '`' || rest_[0] == '"' || rest_[0] == '\'') {
    ReadQuoted();
  } else {
    kind_ = IsWordByte(rest_[0]) ? Kind::kWord : Kind::kSign;
    text_.assign(rest_.begin(), kind_ == Kind::kWord ? std::ranges::find_if_not(rest_, IsWordByte)
                                                     : rest_.begin() + 1);
    rest_.remove_prefix(text_.size());
  }
}

void SqlTokens::SkipBlanks() {
  const auto skip_to = [this](std::size_t at, std::size_t more) {
    rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + more);
  };
  const auto is_blank = [this](std::size_t at) {
    return at >= rest_.size() || static_cast<unsigned char>(rest_[at]) <= ' ';
  };
  while (!rest_.empty()) {
    if (is_blank(0)) {
      skip_to(0, 1);
    } else if (rest_.starts_with("/*!") || rest_.starts_with("/*M!")) {
      skip_to(rest_.find_first_not_of("0123456789", rest_.find('!') + 1), 0);
    } else if (rest_.starts_with("/*")) {
      skip_to(rest_.find("*/", 2), 2);
    } else if (rest_.starts_with("*/")) {
      skip_to(0, 2);
    } else if (rest_[0] == '#' || (rest_.starts_with("--") && is_blank(2))) {
      skip_to(rest_.find('\n'), 1);
    } else {
      return;
    }
  }
}

// Double quotes hold a name under ANSI_QUOTES, and a string is never where a name is looked for.
void SqlTokens::ReadQuoted() {
  const char quote = rest_[0];
  kind_ = quote == '\'' ? Kind::kString : Kind::kQuotedName;
  std::size_t at = 1;
  for (; at < rest_.size(); ++at) {
    const bool has_next = at + 1 < rest_.size();
    if (rest_[at] == quote && !(has_next && rest_[at + 1] == quote)) break;
    if (rest_[at] == quote || (rest_[at] == '\\' && quote == '\'' && has_next)) ++at;
    text_ += rest_[at];
  }
  rest_.remove_prefix(std::min(at + 1, rest_.size()));
}

}  // namespace tap::binlog
