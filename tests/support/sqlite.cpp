#include "tests/support/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <stdexcept>

#include "common/text.h"

namespace singer::test {
namespace {

Sqlite::Value ReadValue(sqlite3_stmt* statement, int column) {
  using enum Sqlite::Type;
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {kNull, "NULL"};
  if (type == SQLITE_FLOAT) {
    return {kReal, fmt::format("{}", sqlite3_column_double(statement, column))};
  }
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  std::string text(bytes, bytes + sqlite3_column_bytes(statement, column));
  if (type == SQLITE_INTEGER) return {kInteger, std::move(text)};
  return {type == SQLITE_TEXT ? kText : kBlob, std::move(text)};
}

}  // namespace

Sqlite::Sqlite(const std::string& path) : handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int result = sqlite3_open(path.c_str(), &handle);
  handle_.reset(handle);
  if (result != SQLITE_OK) throw std::runtime_error("Cannot open " + path);
  sqlite3_busy_timeout(handle, 10'000);
  // A misspelled column must be an error, and not a string.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

void Sqlite::Execute(const std::string& sql) {
  ForEachRow(sql, [](const Row&) {});
}

void Sqlite::ForEachRow(const std::string& sql, const std::function<void(const Row&)>& visit) {
  const auto failure = [&] {
    return std::runtime_error(fmt::format("SQLite: {} in: {}", sqlite3_errmsg(handle_.get()), sql));
  };
  for (const char* rest = sql.c_str(); *rest != '\0';) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), rest, -1, &statement, &rest) != SQLITE_OK) {
      throw failure();
    }
    if (statement == nullptr) continue;
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
    int result = 0;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
      Row row;
      row.reserve(static_cast<std::size_t>(sqlite3_column_count(statement)));
      for (int i = 0; i < sqlite3_column_count(statement); ++i) {
        row.push_back(ReadValue(statement, i));
      }
      visit(row);
    }
    if (result != SQLITE_DONE) throw failure();
  }
}

std::vector<std::string> Sqlite::Lines(const std::string& sql) {
  std::vector<std::string> lines;
  ForEachRow(sql, [&](const Row& row) {
    std::vector<std::string> cells;
    for (const Value& value : row) {
      cells.push_back(value.type == Type::kBlob ? BlobLiteral(value.bytes) : value.bytes);
    }
    lines.push_back(Join(cells, "|"));
  });
  return lines;
}

std::string Sqlite::Text(const std::string& sql) { return Join(Lines(sql), "\n"); }

std::string BlobLiteral(const std::string& bytes) {
  const char* digits = "0123456789ABCDEF";
  std::string literal = "x'";
  for (const char byte : bytes) {
    literal += digits[(byte >> 4) & 0xF];
    literal += digits[byte & 0xF];
  }
  return literal + "'";
}

}  // namespace singer::test
