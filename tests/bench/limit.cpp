// The least that a first load can take: `bench-limit URL TABLE FILE` prints the seconds to read the
// rows and drop them, then the seconds for SQLite alone to insert them into a new file.

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "tap-mysql/catalog/discovery.h"
#include "tap-mysql/mysql/row_reader.h"

namespace {

constexpr std::size_t kValuesInAStatement = 500;

using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

template <typename Work>
double Seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A value of the type and size that the target stores.
Value Stored(const tap::Cell& cell, tap::ColumnKind kind) {
  if (cell.null) return {};
  if (tap::IsInteger(kind)) return static_cast<std::int64_t>(cell.integer);
  if (kind == tap::ColumnKind::kDecimal) return std::stod(std::string(cell.bytes));
  if (tap::IsNumeric(kind)) return cell.real;
  if (!tap::IsDated(kind)) return std::string(cell.bytes);
  const tap::Clock& at = cell.clock;
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}+00:00", at.year, at.month, at.day,
                     at.hour, at.minute, at.second,
                     at.microsecond == 0 ? "" : fmt::format(".{:06}", at.microsecond));
}

std::string InsertSql(std::size_t rows, std::size_t columns) {
  const auto row = fmt::format("({})", fmt::join(std::vector(columns, '?'), ","));
  return fmt::format("INSERT INTO copy VALUES {}", fmt::join(std::vector(rows, row), ","));
}

void Execute(SQLite::Statement& statement, std::span<const Value> values) {
  for (int index = 1; const Value& value : values) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      statement.bindNoCopy(index, *text);
    } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      statement.bind(index, *integer);
    } else if (const auto* real = std::get_if<double>(&value)) {
      statement.bind(index, *real);
    } else {
      statement.bind(index);
    }
    ++index;
  }
  statement.exec();
  statement.reset();
}

void Insert(const std::string& path, const tap::Table& table, std::span<const Value> values) {
  std::vector<std::string> columns = table.ColumnNames();
  columns[0] += tap::IsInteger(table.columns[0].kind) ? " INTEGER PRIMARY KEY" : " PRIMARY KEY";
  SQLite::Database copy(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX);
  copy.exec(fmt::format("PRAGMA page_size = 16384; BEGIN; CREATE TABLE copy ({})",
                        fmt::join(columns, ",")));
  const std::size_t rows = std::max<std::size_t>(1, kValuesInAStatement / columns.size());
  for (const std::size_t batch : {rows, std::size_t{1}}) {
    SQLite::Statement statement(copy, InsertSql(batch, columns.size()));
    const std::size_t size = batch * columns.size();
    for (; values.size() >= size; values = values.subspan(size)) {
      Execute(statement, values.first(size));
    }
  }
  copy.exec("COMMIT");
}

void Run(const std::string& url, const std::string& name, const std::string& path) {
  tap::Endpoint endpoint =
      tap::ResolveEndpoint(singer::Json{{"url", url}, {"read_timeout", "1 h"}});
  tap::Connection connection(endpoint);
  tap::Table table{.database = endpoint.database, .name = name};
  tap::DescribeTables(connection, {&table});
  std::vector<tap::ColumnKind> kinds;
  for (const tap::Column& column : table.columns) kinds.push_back(column.kind);
  const std::string select = fmt::format("SELECT * FROM {}.{}", table.database, name);

  const double reading = Seconds([&] {
    for (tap::RowReader reader(connection, select, kinds); reader.Next();) {
    }
  });
  std::vector<Value> values;
  values.reserve(table.estimated_rows * kinds.size());
  for (tap::RowReader reader(connection, select, kinds); reader.Next();) {
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      values.push_back(Stored(reader.row()[i], kinds[i]));
    }
  }
  fmt::print("{} {}\n", reading, Seconds([&] { Insert(path, table, values); }));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    fmt::print(stderr, "usage: bench-limit URL TABLE FILE\n");
    return 2;
  }
  try {
    Run(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-limit: {}\n", error.what());
    return 1;
  }
}
