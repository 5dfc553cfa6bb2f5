#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/support/files.h"

struct st_mysql;

namespace singer::test {

// A real MariaDB or MySQL, run by scripts/server.
class Server {
 public:
  // Starts one for this test alone. `options` are mysqld's.
  explicit Server(std::vector<std::string> options = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // The one that tests share, some at the same time, so they leave its global settings alone. It is
  // the one in $TEST_SERVER, or else is started at the first call.
  static Server& Shared();

  // Whether servers are MySQL, as $MYSQL_SERVER_PREFIX asks, and not MariaDB.
  [[nodiscard]] static bool IsMysql();

  [[nodiscard]] const std::string& port() const { return port_; }
  [[nodiscard]] std::string socket() const { return path_ + "/socket"; }
  [[nodiscard]] std::string data_folder() const { return path_ + "/data"; }

  void Stop();
  // With the same data and port as before.
  void Start();

 private:
  // One that is already running.
  Server(std::string path, std::string port) : path_(std::move(path)), port_(std::move(port)) {}

  std::optional<TempFolder> own_folder_;
  std::string path_;
  std::vector<std::string> options_;
  std::string port_;
};

class SqlError : public std::runtime_error {
 public:
  SqlError(const std::string& message, unsigned number)
      : std::runtime_error(message), number_(number) {}

  [[nodiscard]] unsigned number() const { return number_; }

 private:
  unsigned number_;
};

// A connection as root, at UTC and in utf8mb4, that reads with the text protocol. Throws SqlError.
class Sql {
 public:
  using Row = std::vector<std::optional<std::string>>;

  explicit Sql(const Server& server, const std::string& database = "");

  // Runs one or more statements.
  void Execute(const std::string& sql);
  void ForEachRow(const std::string& sql, const std::function<void(const Row&)>& visit);

  // A line for each row, with "|" between values and NULL as "NULL".
  [[nodiscard]] std::vector<std::string> Lines(const std::string& sql);
  // The same lines joined by line breaks, which suits a query for one value.
  [[nodiscard]] std::string Text(const std::string& sql);

 private:
  std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
};

// A name in backticks, which MySQL and SQLite both read.
[[nodiscard]] std::string Backticked(const std::string& name);

// A table for a FROM clause, whose column `n` runs from `first` to `last`.
[[nodiscard]] std::string Numbers(int first, int last);

}  // namespace singer::test
