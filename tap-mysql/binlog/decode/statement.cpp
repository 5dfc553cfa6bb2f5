#include "tap-mysql/binlog/decode/statement.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "common/text.h"

namespace tap::binlog {
namespace {

bool IsWordByte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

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

bool MayBeSameName(std::string_view written, std::string_view name) {
  const auto beyond_ascii = [](std::string_view text) {
    return std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; });
  };
  return singer::Lower(written) == singer::Lower(name) ||
         (beyond_ascii(written) && beyond_ascii(name));
}

class Classifier {
 public:
  using enum Statement::Kind;

  explicit Classifier(const Query& query) : query_(query), tokens_(query.sql) {}

  Statement Classify() {
    statement_.kind = ReadKind();
    return std::move(statement_);
  }

 private:
  Statement::Kind ReadKind() {
    while (tokens_.Accept({"SET"})) {
      if (!tokens_.Accept({"STATEMENT"})) return kHarmless;
      tokens_.SkipThrough({"FOR"});
    }
    // MariaDB's ANALYZE also runs a statement.
    if (tokens_.Accept({"ANALYZE"})) {
      return tokens_.Accept({"TABLE", "TABLES", "LOCAL"}) ? kHarmless : kWrite;
    }
    if (tokens_.Accept({"BEGIN"})) return kBegin;
    if (tokens_.Accept({"COMMIT"})) return kCommit;
    if (tokens_.Accept({"ROLLBACK"})) return tokens_.AtEnd() ? kRollback : kRollbackToSavepoint;
    if (tokens_.Accept({"XA"})) return ReadXa();
    if (tokens_.Accept({"CREATE"})) return ReadCreate();
    if (tokens_.Accept({"ALTER"})) return ReadAlter();
    if (tokens_.Accept({"DROP"})) return ReadDrop();
    if (tokens_.Accept({"RENAME"})) return tokens_.Accept({"USER"}) ? kHarmless : ReadAllNames();
    if (tokens_.Accept({"TRUNCATE", "REPAIR"})) return ReadAllNames();
    if (tokens_.Accept({"GRANT"})) {
      if (tokens_.SkipThrough({"ON"})) ReadAllNames();
      return kPossibleCreation;
    }
    if (tokens_.AtEnd() || tokens_.Accept({"SAVEPOINT", "RELEASE", "REVOKE", "FLUSH", "OPTIMIZE",
                                           "INSTALL", "UNINSTALL"})) {
      return kHarmless;
    }
    return WritesSystemTable() ? kHarmless : kWrite;
  }

  // The server writes these itself, with the id always spelled alike.
  Statement::Kind ReadXa() {
    const std::size_t id = query_.sql.find("X'");
    if (id != std::string_view::npos) statement_.xid = query_.sql.substr(id);
    if (tokens_.Accept({"START", "BEGIN"})) return kXaStart;
    if (tokens_.Accept({"COMMIT"})) return kXaCommit;
    return tokens_.Accept({"ROLLBACK"}) ? kXaRollback : kXaEnd;
  }

  Statement::Kind ReadCreate() {
    const bool replaces = tokens_.Accept({"OR"}) && tokens_.Accept({"REPLACE"});
    if (tokens_.Accept({"DATABASE", "SCHEMA"})) return replaces ? ReadDatabase() : kHarmless;
    if (!tokens_.Accept({"TABLE"})) return kHarmless;
    // MySQL logs IF NOT EXISTS also where the table exists. If it did not, the statement that
    // removed it is in the log too.
    const bool only_if_new = SkipCondition();
    ReadName();
    return only_if_new ? kPossibleCreation : kDefinition;
  }

  Statement::Kind ReadAlter() {
    while (tokens_.Accept({"ONLINE", "IGNORE"})) continue;
    if (!tokens_.Accept({"TABLE"})) return kHarmless;
    SkipCondition();
    ReadName();
    // A new name, or the table that a partition is exchanged with.
    while (tokens_.SkipThrough({"RENAME", "TABLE"})) {
      if (tokens_.Accept({"COLUMN", "INDEX", "KEY"})) continue;
      tokens_.Accept({"TO", "AS", "="});
      ReadName();
    }
    return kDefinition;
  }

  Statement::Kind ReadDrop() {
    if (tokens_.Accept({"DATABASE", "SCHEMA"})) return ReadDatabase();
    if (tokens_.Accept({"TABLE", "TABLES"})) return ReadAllNames();
    if (!tokens_.Accept({"INDEX"})) return kHarmless;
    SkipCondition();
    return singer::Lower(tokens_.Take()) == "primary" ? ReadAllNames() : kHarmless;
  }

  Statement::Kind ReadDatabase() {
    SkipCondition();
    statement_.tables.push_back({tokens_.Take(), ""});
    return kDefinition;
  }

  // Keywords are taken for names too, which at worst costs a read.
  Statement::Kind ReadAllNames() {
    while (!tokens_.AtEnd()) {
      if (tokens_.AtName()) {
        ReadName();
      } else {
        tokens_.Take();
      }
    }
    return kDefinition;
  }

  // Hosted servers log their heartbeats as statements. The system's tables can have no triggers.
  bool WritesSystemTable() {
    if (!tokens_.Accept({"INSERT", "REPLACE", "DELETE"}) || !tokens_.Accept({"INTO", "FROM"})) {
      return false;
    }
    ReadName();
    return statement_.tables.back().database == "mysql" && !tokens_.Accept({","});
  }

  bool SkipCondition() { return tokens_.Accept({"IF"}) && tokens_.SkipThrough({"EXISTS"}); }

  void ReadName() {
    TableName name{std::string(query_.database), tokens_.Take()};
    if (tokens_.Accept({"."})) name = {std::move(name.table), tokens_.Take()};
    statement_.tables.push_back(std::move(name));
  }

  const Query& query_;
  SqlTokens tokens_;
  Statement statement_;
};

}  // namespace

bool TableName::MayBe(std::string_view other_database, std::string_view other_table) const {
  return MayBeSameName(database, other_database) &&
         (table.empty() || MayBeSameName(table, other_table));
}

Statement ClassifyStatement(const Query& query) { return Classifier(query).Classify(); }

}  // namespace tap::binlog
