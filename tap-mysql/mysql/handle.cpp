#include "tap-mysql/mysql/handle.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>

#include "common/io.h"
#include "common/log.h"

namespace tap {
namespace {

constexpr unsigned kConnectSeconds = 30;
constexpr unsigned long kLargestPacket = 1UL << 30;
constexpr unsigned kTlsError = 2026;
constexpr unsigned kSecureTransportRequired = 3159;
constexpr const char* kSystemAuthorities = "/etc/ssl/certs";

// The libraries take only paths, so PEM text goes into a file that exists in memory alone.
class PemFile {
 public:
  PemFile(const std::string& path_or_text, std::string_view setting) : path_(path_or_text) {
    if (path_or_text.contains("-----BEGIN")) {
      const int file = in_memory_.emplace(memfd_create("pem", MFD_CLOEXEC)).get();
      path_ = fmt::format("/proc/self/fd/{}", file);
      if (write(file, path_or_text.data(), path_or_text.size()) >= 0) return;
    } else if (path_.empty() || access(path_.c_str(), R_OK) == 0) {
      return;
    }
    throw singer::SettingsError(fmt::format(
        "Cannot read {}: {}. Give the path of a PEM file, or its text.", setting, strerror(errno)));
  }
  void SetAs(MYSQL* mysql, mysql_option option) const {
    if (!path_.empty()) mysql_options(mysql, option, path_.c_str());
  }

 private:
  std::string path_;
  std::optional<singer::Descriptor> in_memory_;
};

void SetTlsMode(MYSQL* mysql, TlsMode tls) {
#ifdef MARIADB_PACKAGE_VERSION_ID
  const auto enforce = static_cast<MysqlBool>(tls != TlsMode::kDisabled);
  const auto verify = static_cast<MysqlBool>(tls == TlsMode::kVerifyIdentity);
  mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &enforce);
  mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
#else
  const unsigned mode = SSL_MODE_DISABLED + static_cast<unsigned>(tls);
  static_assert(SSL_MODE_VERIFY_IDENTITY == SSL_MODE_DISABLED + 4);
  const bool fetch_key = true;  // caching_sha2_password needs it on a cold cache without TLS.
  mysql_options(mysql, MYSQL_OPT_SSL_MODE, &mode);
  mysql_options(mysql, MYSQL_OPT_GET_SERVER_PUBLIC_KEY, &fetch_key);
#endif
}

std::string_view ConnectAdvice(unsigned number) {
  switch (number) {
    case 1044:
    case 1049:
      return "Check the database's name, and that the user has SELECT on it.";
    case 1045:
    case 1130:
    case 1698:
      return "Check user and password (TAP_MYSQL_PASSWORD or ~/.my.cnf), and ssl_mode if the "
             "account requires TLS.";
    case kTlsError:
    case kSecureTransportRequired:
      return "If the server has no TLS, set ssl_mode to disabled. Otherwise set ssl_ca to the "
             "authority that signed its certificate, or ssl_mode to verify_ca (any host name) or "
             "required (no checks).";
    default:
      return "Check host and port, and that the server is running.";
  }
}

const char* OrNull(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

Handle::Handle(const Endpoint& endpoint) {
  // mysql_init would do this by itself, but not safely from several threads.
  [[maybe_unused]] static const int kInitialized = mysql_library_init(0, nullptr, nullptr);
  const auto refuse = [&](unsigned number, std::string_view cause) {
    return ServerError(number, fmt::format("Cannot connect to {}: {}. {}", endpoint.Describe(),
                                           cause, ConnectAdvice(number)));
  };
  TlsMode tls = endpoint.tls;
  bool connected = TryToConnect(endpoint, tls);
  if (!connected && mysql_errno(get()) == kSecureTransportRequired && !endpoint.tls_was_chosen &&
      tls == TlsMode::kDisabled) {
    tls = TlsMode::kRequired;
    connected = TryToConnect(endpoint, tls);
  }
  if (!connected) throw refuse(mysql_errno(get()), mysql_error(get()));
  if (tls == TlsMode::kDisabled || mysql_get_ssl_cipher(get()) != nullptr) return;
  // Short of full verification, Connector/C falls back to plaintext without a word.
  if (tls != TlsMode::kPreferred) throw refuse(kTlsError, "the server offers no TLS");
  singer::LogWarning("{} offers no TLS, so the connection is not encrypted.", endpoint.Describe());
}

bool Handle::TryToConnect(const Endpoint& endpoint, TlsMode tls) {
  mysql_.reset(mysql_init(nullptr));
  if (!mysql_) throw std::bad_alloc();
  const unsigned off = 0;
  const unsigned protocol = endpoint.host.empty() ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  const auto read_seconds =
      static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(endpoint.read_timeout).count());
  mysql_options(get(), MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_options(get(), MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(get(), MYSQL_OPT_CONNECT_TIMEOUT, &kConnectSeconds);
  mysql_options(get(), MYSQL_OPT_READ_TIMEOUT, &read_seconds);
  mysql_options(get(), MYSQL_OPT_MAX_ALLOWED_PACKET, &kLargestPacket);
  mysql_options(get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options4(get(), MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "tap-mysql");

  const PemFile authority(endpoint.ssl_ca, "ssl_ca");
  const PemFile certificate(endpoint.ssl_cert, "ssl_cert");
  const PemFile key(endpoint.ssl_key, "ssl_key");
  if (tls != TlsMode::kDisabled) {
    certificate.SetAs(get(), MYSQL_OPT_SSL_CERT);
    key.SetAs(get(), MYSQL_OPT_SSL_KEY);
  }
  if (tls >= TlsMode::kVerifyCa) {
    authority.SetAs(get(), MYSQL_OPT_SSL_CA);
    if (endpoint.ssl_ca.empty()) mysql_options(get(), MYSQL_OPT_SSL_CAPATH, kSystemAuthorities);
  }
  SetTlsMode(get(), tls);
  return mysql_real_connect(get(), OrNull(endpoint.host), OrNull(endpoint.user),
                            endpoint.password.value_or("").c_str(), OrNull(endpoint.database),
                            endpoint.port, OrNull(endpoint.socket), 0) != nullptr;
}

ServerError Handle::LastError() const { return {mysql_errno(get()), mysql_error(get())}; }

void Handle::Sever() const {
#ifdef MARIADB_PACKAGE_VERSION_ID
  mariadb_cancel(get());
#else
  if (get()->net.vio != nullptr) shutdown(get()->net.fd, SHUT_RDWR);
#endif
}

}  // namespace tap
