#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/json_fwd.h"
#include "common/time.h"

namespace tap {

// The parts of a mysql:// URL under the names of the settings that they stand for. Throws
// SettingsError, which never quotes the URL.
[[nodiscard]] singer::Json ParseUrl(std::string_view url);

// In order of strictness.
enum class TlsMode { kDisabled, kPreferred, kRequired, kVerifyCa, kVerifyIdentity };

// Where the server is and how to log in.
struct Endpoint {
  std::string host;  // Empty for a socket.
  unsigned port = 3306;
  std::string socket;  // Empty for the client library's default.
  std::string user;
  std::optional<std::string> password;
  std::string database;
  bool database_from_url = false;

  TlsMode tls = TlsMode::kDisabled;
  bool tls_was_chosen = false;  // By ssl_mode, and not by default.
  // Each a path or PEM text.
  std::string ssl_ca;
  std::string ssl_cert;
  std::string ssl_key;

  std::vector<std::string> session_sqls;
  singer::Duration read_timeout{};

  [[nodiscard]] bool IsLocal() const;

  // For messages. Holds no secret.
  [[nodiscard]] std::string Describe() const;
};

// From the settings, MYSQL_PWD and ~/.my.cnf. Throws SettingsError, which never quotes the URL.
[[nodiscard]] Endpoint ResolveEndpoint(const singer::Json& settings);

}  // namespace tap
