#include "tap-mysql/mysql/url.h"

#include <fmt/core.h>

#include "common/errors.h"
#include "common/json.h"
#include "common/text.h"

namespace tap {
namespace {

using singer::Json;
using singer::PercentDecode;

[[noreturn]] void RejectUrl(std::string_view fault) {
  throw singer::SettingsError(fmt::format(
      "The url {}. Write it as mysql://user:password@host:3306/database, with an IPv6 address in "
      "brackets, and %XX for any of / ? @ in a name or password.",
      fault));
}

// Removes the first `separator` and what follows it from `text`, and returns what followed.
std::string_view CutAt(std::string_view& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {};
  const std::string_view tail = text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

void ReadAddress(std::string_view address, Json& parts) {
  std::string_view port;
  if (address.starts_with('[')) {
    if (address.find(']') == std::string_view::npos) RejectUrl("lacks a closing bracket");
    std::string_view rest = CutAt(address, ']');
    port = CutAt(rest, ':');
    address.remove_prefix(1);
  } else {
    port = CutAt(address, ':');
  }
  if (!address.empty()) parts["host"] = PercentDecode(address);
  if (port.empty()) return;
  const auto number = singer::ParseInteger(port);
  if (!number || *number < 1 || *number > 65535) {
    RejectUrl("has a port that is not from 1 to 65535");
  }
  parts["port"] = *number;
}

void ReadQuery(std::string_view query, Json& parts) {
  for (const std::string& pair : singer::Split(query, '&')) {
    std::string_view written = pair;
    const std::string value = PercentDecode(CutAt(written, '='));
    const std::string name = singer::ReplaceAll(singer::Lower(written), "-", "_");
    if (name == "socket" || name == "unix_socket") {
      parts["socket"] = value;
    } else if (name == "ssl_mode" || name == "ssl_ca" || name == "ssl_cert" || name == "ssl_key") {
      parts[name] = value;
    } else if (!name.empty() && name != "charset") {
      RejectUrl("has an option other than socket, ssl_mode, ssl_ca, ssl_cert and ssl_key");
    }
  }
}

}  // namespace

Json ParseUrl(std::string_view url) {
  url = singer::Trim(url);
  const std::size_t scheme_end = url.find("://");
  // SQLAlchemy adds its driver: mysql+pymysql://
  const std::string scheme = singer::Lower(url.substr(0, std::min(scheme_end, url.find('+'))));
  if (scheme_end == std::string_view::npos || (scheme != "mysql" && scheme != "mariadb")) {
    RejectUrl("does not begin with mysql://");
  }
  url.remove_prefix(scheme_end + 3);

  Json parts = Json::object();
  // The last @ ends the login, so no part of a password can be taken for the host and be printed.
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    std::string_view user = url.substr(0, at);
    const std::string_view password = CutAt(user, ':');
    if (!user.empty()) parts["user"] = PercentDecode(user);
    if (!password.empty()) parts["password"] = PercentDecode(password);
    url.remove_prefix(at + 1);
  }
  ReadQuery(CutAt(url, '?'), parts);
  std::string_view database = CutAt(url, '/');
  if (database.ends_with('/')) database.remove_suffix(1);
  if (!database.empty()) parts["database"] = PercentDecode(database);
  ReadAddress(url, parts);
  return parts;
}

}  // namespace tap
