// Random queries on random tables get the same answers from the server and from the copy.
//
// What SQLite cannot match is left out, under its name in docs/querying.md:
// - Accents, Trailing spaces, Order of text: texts are ASCII letters and digits.
// - ENUM order: an ENUM is compared only for equality. So is a _cs text.
// - Integer division, Sums of money, Functions and LIKE: there are no such expressions.
// - Long decimals: no two share their nearest number, and none is a literal.
// - Long identifiers: there are none.
// - A bare date, A date with a time, Fractions: a literal has its column's type and digits.
// - Times outside a day: a TIME lies within one.
//
// No NULL TIME is grouped either, since MySQL 9.6 can make a group of each such row.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>

#include "common/text.h"
#include "tests/soak/dice.h"
#include "tests/support/sandbox.h"

namespace singer::test {
namespace {

// A type with a few values, so that filters, joins and groups have something to find.
struct Domain {
  enum class Family { kNumber, kTime, kCaseless, kOther };

  std::string type;
  Family family;
  std::vector<std::string> literals = {};
  bool ordered = true;
  bool may_be_key = true;

  [[nodiscard]] std::string Literal(Dice& dice) const {
    std::string literal = literals[dice.Bits() % literals.size()];
    if (!literal.starts_with('\'') || family == Family::kTime) return literal;
    for (char& letter : literal) letter = dice.OneIn(3) ? Upper({&letter, 1})[0] : letter;
    return literal;
  }

  [[nodiscard]] std::string ShortLiteral(Dice& dice) const {
    const std::string literal = Literal(dice);
    return family == Family::kNumber && literal.size() > 15 ? literal.substr(0, literal.find('.'))
                                                            : literal;
  }

  // Both sides are free to print a number or a zero fraction their own way, and to let any spelling
  // of a caseless text stand for its group.
  [[nodiscard]] std::string Meaning(const std::string& printed) const {
    if (printed == "NULL" || family == Family::kOther) return printed;
    if (family == Family::kNumber) return fmt::format("{}", std::stod(printed));
    static const std::regex kZeroFraction(R"(\.0+$)");
    return family == Family::kTime ? std::regex_replace(printed, kZeroFraction, "")
                                   : Lower(printed);
  }
};

std::vector<Domain> MakeDomains(Dice& dice) {
  using enum Domain::Family;
  std::vector<Domain> domains;
  const auto add = [&](const std::string& type, Domain::Family family,
                       const auto& literal) -> Domain& {
    Domain& domain = domains.emplace_back(Domain{type, family});
    while (domain.literals.size() < 8) domain.literals.push_back(literal());
    return domain;
  };
  const auto number = [&](int most) { return std::to_string(dice.Between(-most, most)); };
  const auto digits = [&](int count) {
    return fmt::format("{:020}", dice.Bits()).substr(20 - count);
  };
  const auto day = [&] { return "2024-" + dice.Pick({"02-29", "03-01", "03-31", "10-05"}); };
  const auto clock = [&](int fraction) {
    const std::string whole = dice.Pick({"00:00:00", "09:05:00", "10:20:30", "23:59:59"});
    return fraction == 0 || dice.OneIn(2)
               ? whole
               : whole + "." + dice.Pick({"1", "5"}) + digits(fraction - 1);
  };
  const auto word = [&] {
    return "'" + dice.Pick({"a", "b", "z", "1"}) + dice.Pick({"", "a", "y", "0"}) + "'";
  };

  add("INT", kNumber, [&] { return number(1000); });
  add("DECIMAL(12, 2)", kNumber, [&] { return number(1000) + "." + digits(2); });
  add("DOUBLE", kNumber, [&] { return number(1000) + ".25e0"; });
  add("DECIMAL(30, 10)", kNumber, [&] {
    return dice.OneIn(2) ? number(1000) : number(999'999'999) + "." + digits(10);
  }).may_be_key = false;
  add("DATE", kTime, [&] { return "'" + day() + "'"; });
  for (const int fraction : {0, 3, 6}) {
    const std::string length = fmt::format("({})", fraction);
    const auto moment = [&] { return "'" + day() + " " + clock(fraction) + "'"; };
    add(dice.Pick({"DATETIME", "TIMESTAMP"}) + length, kTime, moment);
    add("TIME" + length, kTime, [&] { return "'" + clock(fraction) + "'"; });
  }
  for (const char* collation : {"", " COLLATE utf8mb4_unicode_ci", " COLLATE latin1_swedish_ci"}) {
    add(dice.Pick({"CHAR(9)", "VARCHAR(9)"}) + collation, kCaseless, word);
  }
  add("VARCHAR(9) COLLATE utf8mb4_bin", kOther, word);
  add("VARCHAR(9) COLLATE latin1_general_cs", kOther, word).ordered = false;
  add("ENUM('z', 'a', 'M')", kCaseless, [&] { return dice.Pick({"'z'", "'a'", "'m'"}); }).ordered =
      false;
  return domains;
}

struct Term {
  std::string sql;
  const Domain* domain;
};

struct Question {
  std::vector<Term> selected;
  std::string rest;
  bool sorted = false;
};

class RandomQueries : public testing::Test {
 protected:
  static constexpr int kTables = 8;

  // Each has a column for every domain, and `n`, which tells its rows apart.
  void CreateTable(int table) {
    std::vector<std::string> parts = {"n INT NOT NULL AUTO_INCREMENT", "KEY (n)"};
    std::vector<std::string> key;
    for (std::size_t i = 0; i < domains_.size(); ++i) {
      const bool in_key = domains_[i].may_be_key && key.size() < 3 && dice_.OneIn(6);
      parts.push_back(fmt::format("c{} {} {}", i, domains_[i].type, in_key ? "NOT NULL" : "NULL"));
      if (in_key) key.push_back(fmt::format("c{}", i));
      if (dice_.OneIn(5)) parts.push_back(fmt::format("KEY (c{})", i));
    }
    if (!key.empty() && table > 0) parts.push_back("PRIMARY KEY (" + Join(key, ", ") + ")");
    sandbox_.source().Execute(fmt::format("CREATE TABLE t{} ({})", table, Join(parts, ", ")));
  }

  void ChangeRows(int table) {
    for (int row = 0; row < 20; ++row) {
      std::vector<std::string> values = {"NULL"};
      for (const Domain& domain : domains_) {
        values.push_back(dice_.OneIn(10) ? "NULL" : domain.Literal(dice_));
      }
      const Term edited = AnyColumn("");
      try {
        sandbox_.source().Execute(fmt::format(
            "UPDATE IGNORE t{0} SET {1} = {2} WHERE n = {3}; INSERT INTO t{0} VALUES ({4})", table,
            edited.sql, edited.domain->Literal(dice_), dice_.Between(1, 40), Join(values, ", ")));
      } catch (const SqlError& error) {
        constexpr unsigned kNullKey = 1048;
        constexpr unsigned kDuplicateKey = 1062;
        if (error.number() != kNullKey && error.number() != kDuplicateKey) throw;
      }
    }
  }

  Term AnyColumn(const std::string& prefix, bool ordered = false) {
    const std::size_t i = dice_.Bits() % domains_.size();
    if (ordered && !domains_[i].ordered) return AnyColumn(prefix, ordered);
    return {fmt::format("{}c{}", prefix, i), &domains_[i]};
  }

  // No column comes twice: MySQL would compare two literals in the connection's collation.
  std::string Filter(std::size_t first_column = 0) {
    const std::size_t i = first_column + dice_.Bits() % (domains_.size() - first_column);
    const std::string column = fmt::format("a.c{}", i);
    const Domain* const domain = &domains_[i];
    const std::string one = domain->ShortLiteral(dice_);
    const std::string other = domain->ShortLiteral(dice_);
    const std::string test = domain->ordered && dice_.OneIn(2)
                                 ? dice_.Pick({"< " + one, "<= " + one, "> " + one, ">= " + one,
                                               "BETWEEN " + one + " AND " + other})
                                 : dice_.Pick({"= " + one, "= " + one, "!= " + one,
                                               "IN (" + one + ", " + other + ")", "IS NULL"});
    if (i + 1 == domains_.size() || !dice_.OneIn(4)) return column + " " + test;
    const std::string joint = dice_.Pick({"AND", "OR"});
    return fmt::format("({} {} {} {})", column, test, joint, Filter(i + 1));
  }

  Question Ask() {
    const Domain* const whole = &domains_[0];
    std::string from = fmt::format("FROM t{} a", dice_.Between(0, kTables - 1));
    if (dice_.OneIn(3)) {
      const Term joined = AnyColumn("");
      from +=
          fmt::format(" JOIN t{0} b ON a.{1} = b.{1}", dice_.Between(0, kTables - 1), joined.sql);
    }
    from += " WHERE " + (dice_.OneIn(3) ? "TRUE" : Filter());
    const Term any = AnyColumn("a.");
    const std::string grouped =
        any.domain->type.starts_with("TIME(") ? from + " AND " + any.sql + " IS NOT NULL" : from;
    const Term sortable = AnyColumn("a.", /*ordered=*/true);
    switch (dice_.Between(0, 4)) {
      case 0:
        return {{{"a.n", whole}, any}, from};
      case 1:
        return {{any, {"count(*)", whole}}, grouped + " GROUP BY " + any.sql};
      case 2:
        return {{{"DISTINCT " + any.sql, any.domain}}, grouped};
      case 3:
        return {{{"min(" + sortable.sql + ")", sortable.domain},
                 {"max(" + sortable.sql + ")", sortable.domain},
                 {"count(DISTINCT " + any.sql + ")", whole}},
                from};
      default:
        return {{{"a.n", whole}},
                from + " ORDER BY " + sortable.sql + dice_.Pick({"", " DESC"}) + ", a.n LIMIT 9",
                true};
    }
  }

  static std::vector<std::string> Answer(const Question& question, std::vector<std::string> lines) {
    for (std::string& line : lines) {
      std::vector<std::string> cells = Split(line, '|');
      for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = question.selected.at(i).domain->Meaning(cells[i]);
      }
      line = Join(cells, "|");
    }
    if (!question.sorted) std::ranges::sort(lines);
    return lines;
  }

  Dice dice_{std::stoull(EnvironmentOr("SOAK_SEED", "1"))};
  const std::vector<Domain> domains_ = MakeDomains(dice_);
  Sandbox sandbox_;
};

TEST_F(RandomQueries, GetTheServersAnswers) {
  const int queries = std::stoi(EnvironmentOr("SOAK_QUERIES", "1000"));
  // Or else the server takes BETWEEN 'B' AND 'b' for an equality, even on a binary column.
  sandbox_.source().Execute("SET collation_connection = utf8mb4_bin");
  for (int table = 0; table < kTables; ++table) CreateTable(table);
  for (int round = 1; round <= 2; ++round) {
    for (int table = 0; table < kTables; ++table) ChangeRows(table);
    const SyncOutcome outcome = sandbox_.Sync();
    ASSERT_TRUE(outcome.Succeeded()) << outcome;
    Sqlite copy = sandbox_.Copy();
    int answered = 0;
    for (int i = 0; i < queries; ++i) {
      const Question question = Ask();
      std::vector<std::string> terms;
      for (const Term& term : question.selected) terms.push_back(term.sql);
      const std::string sql = "SELECT " + Join(terms, ", ") + " " + question.rest;
      const std::vector<std::string> wanted = Answer(question, sandbox_.source().Lines(sql));
      ASSERT_EQ(Answer(question, copy.Lines(sql)), wanted)
          << sql << "\n"
          << copy.Text("SELECT sql FROM sqlite_master WHERE name = 't0'");
      answered += wanted.size() > 1 ? 1 : 0;
    }
    EXPECT_GT(answered, queries / 3);
  }
}

}  // namespace
}  // namespace singer::test
