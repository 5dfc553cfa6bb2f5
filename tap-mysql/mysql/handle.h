#pragma once

#include <mysql.h>

#include <memory>
#include <string>

#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/mysql/endpoint.h"

// The client library's connection, for the files of this folder alone.
namespace tap {

// `my_bool` in MariaDB Connector/C, `bool` in Oracle's library.
using MysqlBool = std::remove_pointer_t<decltype(MYSQL_BIND::is_null)>;

class Handle {
 public:
  // Connects and logs in. Throws ServerError with the setting to change.
  explicit Handle(const Endpoint& endpoint);

  [[nodiscard]] MYSQL* get() const { return mysql_.get(); }

  [[nodiscard]] ServerError LastError() const;

  // Ends the connection at once. The library would first read the rest of an open result.
  void Sever() const;

 private:
  [[nodiscard]] bool TryToConnect(const Endpoint& endpoint, TlsMode tls);

  std::unique_ptr<MYSQL, decltype(&mysql_close)> mysql_{nullptr, &mysql_close};
};

}  // namespace tap
