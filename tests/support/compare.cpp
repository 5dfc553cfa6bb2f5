#include "tests/support/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "common/text.h"

namespace singer::test {
namespace {

enum class Kind { kInteger, kDecimal, kFloat, kDouble, kTime, kText, kBytes };

struct SourceColumn {
  std::string name;
  Kind kind;
  bool identifies = false;  // It belongs to a primary, unique or foreign key.
};

Kind KindOf(const std::string& type) {
  using enum Kind;
  const auto has = [&](const char* part) { return type.contains(part); };
  if (has("blob") || has("binary") || has("geom") || has("point") || has("linestring") ||
      has("polygon") || type == "vector") {
    return kBytes;
  }
  if (type.ends_with("int") || type == "bit" || type == "year") return kInteger;
  if (type == "decimal") return kDecimal;
  if (type == "float") return kFloat;
  if (type == "double") return kDouble;
  return type == "datetime" || type == "timestamp" || type == "time" ? kTime : kText;
}

std::string Expression(const SourceColumn& column) {
  std::string name = Backticked(column.name);
  switch (column.kind) {
    case Kind::kInteger:
      return fmt::format("CAST({} AS DECIMAL(20))", name);
    case Kind::kFloat:
    case Kind::kDouble:
      return fmt::format("CAST({} AS DOUBLE)", name);
    case Kind::kBytes:
      return fmt::format("CAST({} AS BINARY)", name);
    default:
      return name;
  }
}

// One spelling for each number: 0012.50 and 1.25e+1 both give 125e-1.
std::string Normalized(const std::string& number) {
  const std::size_t mark = number.find_first_of("eE");
  long exponent = mark == std::string::npos ? 0 : std::stol(number.substr(mark + 1));
  std::string digits;
  bool in_fraction = false;
  for (const char letter : number.substr(0, mark)) {
    if (letter == '.') in_fraction = true;
    if (letter == '.' || letter == '-') continue;
    if (in_fraction) --exponent;
    if (letter != '0' || !digits.empty()) digits += letter;
  }
  for (; digits.ends_with('0'); ++exponent) digits.pop_back();
  if (digits.empty()) return "0";
  return (number.starts_with('-') ? "-" : "") + digits + "e" + std::to_string(exponent);
}

std::string WithoutZeroFraction(const std::string& time) {
  const std::size_t point = time.find('.');
  return time.find_first_not_of('0', point + 1) == std::string::npos ? time.substr(0, point) : time;
}

std::string TextLiteral(const std::string& text) { return "'" + ReplaceAll(text, "'", "''") + "'"; }

std::string Expected(Kind kind, const std::string& text) {
  switch (kind) {
    case Kind::kInteger:
      return ParseInteger(text) ? text : TextLiteral(text);
    case Kind::kDecimal:
    case Kind::kDouble:
      return Normalized(text);
    case Kind::kFloat:
      return Normalized(fmt::format("{}", static_cast<float>(std::strtod(text.c_str(), nullptr))));
    case Kind::kTime:
      return TextLiteral(WithoutZeroFraction(text));
    case Kind::kBytes:
      return BlobLiteral(text);
    default:
      return TextLiteral(text);
  }
}

// A decimal may be text only if it has more digits than SQLite prints of a REAL.
bool NeedsText(const std::string& decimal) {
  const std::string number = Normalized(decimal);
  return number != "0" && number.find('e') > (number.starts_with('-') ? 16U : 15U);
}

std::string Stored(Kind kind, const Sqlite::Value& value) {
  const bool fractional = kind == Kind::kDecimal || kind == Kind::kFloat || kind == Kind::kDouble;
  switch (value.type) {
    case Sqlite::Type::kInteger:
      return fractional ? Normalized(value.bytes) : value.bytes;
    case Sqlite::Type::kReal:
      return Normalized(value.bytes);
    case Sqlite::Type::kText:
      if (kind == Kind::kDecimal && NeedsText(value.bytes)) return Normalized(value.bytes);
      return TextLiteral(value.bytes);
    case Sqlite::Type::kBlob:
      return BlobLiteral(value.bytes);
    default:
      return "NULL";
  }
}

// Only an identifier holds a long decimal in place. Any other column holds the nearest number, and
// `exact` the digits. A value that breaks this rule is spelled so that it equals no source's.
std::string StoredDecimal(const SourceColumn& column, const Sqlite::Value& value,
                          const Sqlite::Value& exact) {
  using enum Sqlite::Type;
  if (exact.type == kNull) {
    const bool misplaced = value.type == kText && !column.identifies;
    return (misplaced ? "text " : "") + Stored(Kind::kDecimal, value);
  }
  const bool right = !column.identifies && NeedsText(exact.bytes) && value.type == kReal &&
                     std::stod(value.bytes) == std::stod(exact.bytes);
  return right ? Normalized(exact.bytes) : value.bytes + " with the digits " + exact.bytes;
}

std::vector<SourceColumn> ColumnsOf(Sql& source, const std::string& table) {
  std::vector<SourceColumn> columns;
  const std::vector<std::string> identifiers = source.Lines(
      "SELECT column_name FROM information_schema.key_column_usage WHERE table_schema = DATABASE() "
      "AND table_name = _utf8mb4 " +
      BlobLiteral(table));
  source.ForEachRow("SHOW COLUMNS FROM " + Backticked(table), [&](const Sql::Row& row) {
    const std::string type = row[1].value_or("");
    const std::string name = row[0].value_or("");
    columns.push_back({name, KindOf(type.substr(0, type.find_first_of("( "))),
                       std::ranges::contains(identifiers, name)});
  });
  return columns;
}

// `surplus` holds how many more times the copy has each row than the source.
std::string Describe(const std::unordered_map<std::string, int>& surplus) {
  constexpr int kExamples = 4;
  std::string text;
  for (const int sign : {-1, 1}) {
    int count = 0;
    std::string examples;
    for (const auto& [row, times] : surplus) {
      if (times * sign > 0 && ++count <= kExamples) {
        examples += "  " + Printable(row.substr(0, 1500)) + "\n";
      }
    }
    if (count == 0) continue;
    text += fmt::format("{} only in the {}:\n{}", count, sign < 0 ? "source" : "copy", examples);
  }
  return text;
}

}  // namespace

std::string Differences(Sql& source, Sqlite& copy, const Comparison& comparison) {
  const std::vector<SourceColumn> columns = ColumnsOf(source, comparison.table);
  std::vector<std::string> names;
  std::vector<std::string> expressions;
  for (const SourceColumn& column : columns) {
    names.push_back(Backticked(column.name));
    expressions.push_back(Expression(column));
  }

  std::unordered_map<std::string, int> surplus;
  source.ForEachRow(fmt::format("SELECT {} FROM {} WHERE {}", Join(expressions, ", "),
                                Backticked(comparison.table), comparison.where),
                    [&](const Sql::Row& row) {
                      std::string line;
                      for (std::size_t i = 0; i < row.size(); ++i) {
                        const auto& cell = row[i];
                        line.append(cell ? Expected(columns[i].kind, *cell) : "NULL").append("|");
                      }
                      --surplus[line];
                    });
  const std::string table = ReplaceAll(ReplaceAll(comparison.table, "-", "_"), ".", "_");
  const std::vector<std::string> stored =
      copy.Lines(fmt::format("SELECT name FROM pragma_table_info({})", TextLiteral(table)));
  std::vector<std::string> selected;
  for (const SourceColumn& column : columns) {
    selected.push_back(Backticked(column.name));
    if (column.kind != Kind::kDecimal) continue;
    const std::string exact = column.name + "__exact";
    selected.push_back(std::ranges::contains(stored, exact) ? Backticked(exact) : "NULL");
  }
  copy.ForEachRow(fmt::format("SELECT {} FROM {}", Join(selected, ", "), Backticked(table)),
                  [&](const Sqlite::Row& row) {
                    std::string line;
                    auto cell = row.begin();
                    for (const SourceColumn& column : columns) {
                      const Sqlite::Value& value = *cell++;
                      line += column.kind == Kind::kDecimal ? StoredDecimal(column, value, *cell++)
                                                            : Stored(column.kind, value);
                      line += "|";
                    }
                    ++surplus[line];
                  });

  const std::string text = Describe(surplus);
  return text.empty() ? "" : fmt::format("{}({})\n{}", table, Join(names, "|"), text);
}

}  // namespace singer::test
