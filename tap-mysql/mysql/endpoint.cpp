#include "tap-mysql/mysql/endpoint.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <map>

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
    if (!address.contains(']')) RejectUrl("lacks a closing bracket");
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

using singer::Member;
using singer::TextOf;

std::string OptionValue(std::string_view written) {
  written = singer::Trim(written);
  const char quote = written.starts_with('"') || written.starts_with('\'') ? written[0] : '\0';
  if (quote == '\0') {
    written = singer::Trim(written.substr(0, written.find('#')));
  } else {
    written.remove_prefix(1);
  }
  constexpr std::string_view kEscapes = "\\\"'stnrb";
  constexpr std::string_view kMeanings = "\\\"' \t\n\r\b";
  std::string value;
  for (std::size_t i = 0; i < written.size() && written[i] != quote; ++i) {
    const bool escape =
        written[i] == '\\' && i + 1 < written.size() && kEscapes.contains(written[i + 1]);
    value += escape ? kMeanings[kEscapes.find(written[++i])] : written[i];
  }
  return value;
}

// The client libraries would also obey the file's local-infile and TLS options, over ours.
std::map<std::string, std::string> ReadClientOptions() {
  const char* home = std::getenv("HOME");
  std::map<std::string, std::string> options;
  if (home == nullptr) return options;
  std::ifstream file(std::string(home) + "/.my.cnf");
  std::string group;
  for (std::string line; std::getline(file, line);) {
    const std::string_view text = singer::Trim(singer::WithoutBom(line));
    const std::size_t equals = text.find('=');
    if (text.starts_with('[')) {
      group = singer::Lower(text.substr(1, text.find(']') - 1));
    } else if (equals != std::string_view::npos &&
               (group == "client" || group == "mysql" || group == "client-mariadb")) {
      options[singer::Lower(singer::Trim(text.substr(0, equals)))] =
          OptionValue(text.substr(equals + 1));
    }
  }
  return options;
}

void ResolveLogin(const Json& settings, Endpoint& endpoint) {
  endpoint.user = TextOf(Member(settings, "user"));
  if (settings.contains("password")) {
    endpoint.password = TextOf(settings["password"]);
  } else if (const char* password = std::getenv("MYSQL_PWD")) {
    endpoint.password = password;
  }
  if (endpoint.password && !endpoint.user.empty()) return;
  std::map<std::string, std::string> options = ReadClientOptions();
  if (endpoint.user.empty()) endpoint.user = options["user"];
  // One account's password is not offered for another.
  const bool same_account = options["user"].empty() || options["user"] == endpoint.user;
  if (!endpoint.password && same_account && options.contains("password")) {
    endpoint.password = options["password"];
  }
}

TlsMode ChooseTls(const Json& settings, const Endpoint& endpoint) {
  const std::string mode =
      singer::ReplaceAll(singer::Lower(TextOf(Member(settings, "ssl_mode"))), "-", "_");
  if (mode == "disabled") return TlsMode::kDisabled;
  if (mode == "preferred") return TlsMode::kPreferred;
  if (mode == "required") return TlsMode::kRequired;
  if (mode == "verify_ca") return TlsMode::kVerifyCa;
  if (mode == "verify_identity") return TlsMode::kVerifyIdentity;
  if (!mode.empty()) {
    throw singer::SettingsError(
        "The url's ssl_mode must be disabled, preferred, required, verify_ca or verify_identity.");
  }
  if (!endpoint.IsLocal() || !endpoint.ssl_ca.empty()) return TlsMode::kVerifyIdentity;
  const bool asked = Member(settings, "ssl") == true || !endpoint.ssl_cert.empty();
  return asked ? TlsMode::kRequired : TlsMode::kDisabled;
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

bool Endpoint::IsLocal() const {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host.empty() || singer::Lower(host) == "localhost";
}

std::string Endpoint::Describe() const {
  if (host.empty()) return socket.empty() ? "the local socket" : socket;
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Endpoint ResolveEndpoint(const Json& settings) {
  const std::string url = TextOf(Member(settings, "url"));
  const Json parts = singer::Trim(url).empty() ? Json::object() : ParseUrl(url);
  Json merged = settings;
  merged.update(parts);
  if (url.empty() && !merged.contains("host") && !merged.contains("socket") &&
      !merged.contains("user") && !merged.contains("port")) {
    throw singer::SettingsError(
        "No server is given. Use --url mysql://user@host/database, or --config with a file that "
        "sets host and user. See --help.");
  }

  Endpoint endpoint;
  endpoint.socket = TextOf(Member(merged, "socket"));
  endpoint.host = singer::Trim(merged.value("host", merged.contains("port") ? "localhost" : ""));
  if (!endpoint.socket.empty()) {
    if (!endpoint.IsLocal()) throw singer::SettingsError("Set either host or socket, not both.");
    endpoint.host.clear();
  }
  endpoint.port = merged.value("port", endpoint.port);
  endpoint.database = TextOf(Member(merged, "database"));
  endpoint.database_from_url = parts.contains("database");
  ResolveLogin(merged, endpoint);
  endpoint.ssl_ca = TextOf(Member(merged, "ssl_ca"));
  endpoint.ssl_cert = TextOf(Member(merged, "ssl_cert"));
  endpoint.ssl_key = TextOf(Member(merged, "ssl_key"));
  endpoint.tls = ChooseTls(merged, endpoint);
  endpoint.tls_was_chosen = merged.contains("ssl_mode");
  for (const Json& sql : Member(merged, "session_sqls")) {
    endpoint.session_sqls.push_back(TextOf(sql));
  }
  endpoint.read_timeout =
      singer::ParseDuration(TextOf(Member(merged, "read_timeout"))).value_or(singer::Duration());
  return endpoint;
}

}  // namespace tap
