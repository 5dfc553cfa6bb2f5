#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

struct sqlite3;

namespace singer::test {

// A connection to a SQLite file. Errors are thrown as std::runtime_error.
class Sqlite {
 public:
  enum class Type { kNull, kInteger, kReal, kText, kBlob };
  struct Value {
    Type type;
    std::string bytes;  // A number is the shortest text that reads back the same.
  };
  using Row = std::vector<Value>;

  explicit Sqlite(const std::string& path);

  // Runs one or more statements.
  void Execute(const std::string& sql);
  void ForEachRow(const std::string& sql, const std::function<void(const Row&)>& visit);

  // A line for each row, with "|" between values, such as "1|2.5|text|NULL|x'00FF'".
  [[nodiscard]] std::vector<std::string> Lines(const std::string& sql);
  // The same lines joined by line breaks, which suits a query for one value.
  [[nodiscard]] std::string Text(const std::string& sql);

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// A blob as SQL spells it, such as x'00FF'.
[[nodiscard]] std::string BlobLiteral(const std::string& bytes);

}  // namespace singer::test
