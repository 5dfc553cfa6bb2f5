#include "tap-mysql/mysql/endpoint.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "common/errors.h"
#include "common/json.h"
#include "common/text.h"
#include "tap-mysql/mysql/url.h"

namespace tap {
namespace {

using singer::Json;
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
    const bool escape = written[i] == '\\' && i + 1 < written.size() &&
                        kEscapes.find(written[i + 1]) != std::string_view::npos;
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

bool Endpoint::IsLocal() const {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host.empty() || singer::Lower(host) == "localhost";
}

std::string Endpoint::Describe() const {
  if (host.empty()) return socket.empty() ? "the local socket" : socket;
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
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
