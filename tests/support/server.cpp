#include "tests/support/server.h"

#include <fmt/core.h>
#include <mysql.h>
#include <unistd.h>

#include "common/io.h"
#include "common/text.h"
#include "tests/support/process.h"

namespace singer::test {
namespace {

Outcome Control(const std::string& action, const std::string& path, const Command& options = {}) {
  Command command = {SourcePath("scripts/server"), action, path};
  command.append_range(options);
  return RunCommand(command, {.environment = {{"SERVER_OWNER", std::to_string(getpid())}}});
}

[[noreturn]] void ThrowSqlError(MYSQL* handle, const std::string& sql) {
  throw SqlError(fmt::format("MySQL error {}: {} in: {:.2000}", mysql_errno(handle),
                             mysql_error(handle), Printable(sql)),
                 mysql_errno(handle));
}

void VisitResult(MYSQL* handle, const std::function<void(const Sql::Row&)>& visit) {
  const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result(mysql_use_result(handle),
                                                                mysql_free_result);
  if (!result) return;
  Sql::Row row(mysql_num_fields(result.get()));
  while (char** cells = mysql_fetch_row(result.get())) {
    const auto* lengths = mysql_fetch_lengths(result.get());
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].reset();
      if (cells[i] != nullptr) row[i].emplace(cells[i], lengths[i]);
    }
    visit(row);
  }
}

}  // namespace

Server::Server(std::vector<std::string> options)
    : own_folder_(std::in_place), path_(own_folder_->path()), options_(std::move(options)) {
  Start();
}

Server::~Server() {
  if (own_folder_) Control("kill", path_);
}

Server& Server::Shared() {
  static const std::string path = EnvironmentOr("TEST_SERVER", "");
  static Server server =
      path.empty() ? Server() : Server(path, std::string(Trim(ReadFile(path + "/port", "port"))));
  return server;
}

bool Server::IsMysql() { return !EnvironmentOr("MYSQL_SERVER_PREFIX", "").empty(); }

void Server::Stop() { Control("stop", path_); }

void Server::Start() {
  const Outcome outcome = Control("start", path_, options_);
  if (outcome.code != 0) throw std::runtime_error(outcome.err);
  port_ = Trim(outcome.out);
}

Sql::Sql(const Server& server, const std::string& database)
    : handle_(mysql_init(nullptr), mysql_close) {
  mysql_options(handle_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  if (mysql_real_connect(handle_.get(), "localhost", "root", "",
                         database.empty() ? nullptr : database.c_str(), 0, server.socket().c_str(),
                         CLIENT_MULTI_STATEMENTS) == nullptr) {
    ThrowSqlError(handle_.get(), "connect");
  }
  Execute("SET time_zone = '+00:00'");
}

void Sql::Execute(const std::string& sql) {
  ForEachRow(sql, [](const Row&) {});
}

void Sql::ForEachRow(const std::string& sql, const std::function<void(const Row&)>& visit) {
  MYSQL* handle = handle_.get();
  int status = mysql_real_query(handle, sql.data(), sql.size());
  while (status == 0) {
    VisitResult(handle, visit);
    if (mysql_errno(handle) != 0) break;
    status = mysql_next_result(handle);
  }
  if (mysql_errno(handle) != 0) ThrowSqlError(handle, sql);
}

std::vector<std::string> Sql::Lines(const std::string& sql) {
  std::vector<std::string> lines;
  ForEachRow(sql, [&](const Row& row) {
    std::vector<std::string> cells;
    for (const auto& cell : row) cells.push_back(cell.value_or("NULL"));
    lines.push_back(Join(cells, "|"));
  });
  return lines;
}

std::string Sql::Text(const std::string& sql) { return Join(Lines(sql), "\n"); }

std::string Backticked(const std::string& name) { return "`" + ReplaceAll(name, "`", "``") + "`"; }

std::string Numbers(int first, int last) {
  std::string sum = std::to_string(first);
  std::vector<std::string> places;
  for (int weight = 1; places.empty() || weight <= last - first; weight *= 10) {
    std::string digits = "SELECT 0 AS d";
    for (int digit = 1; digit < 10 && digit * weight <= last - first; ++digit) {
      digits += fmt::format(" UNION ALL SELECT {}", digit * weight);
    }
    places.push_back(fmt::format("({}) AS p{}", digits, weight));
    sum += fmt::format(" + p{}.d", weight);
  }
  return fmt::format("(SELECT {0} AS n FROM {1} WHERE {0} <= {2} ORDER BY n LIMIT {3}) AS numbers",
                     sum, Join(places, ", "), last, last - first + 1);
}

}  // namespace singer::test
