#include "tap-mysql/binlog/decode/statement.h"

#include <algorithm>

#include "common/text.h"
#include "tap-mysql/binlog/decode/sql_tokens.h"

namespace tap::binlog {
namespace {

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
    if (tokens_.AtEnd() || tokens_.Accept({"SAVEPOINT", "RELEASE", "GRANT", "REVOKE", "FLUSH",
                                           "OPTIMIZE", "INSTALL", "UNINSTALL"})) {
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
