// Real certificates, good and bad.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/faults/orders.h"

namespace singer::test {
namespace {

// The loopback address in a spelling that the tap takes for another machine.
constexpr const char* kRemote = "127.1";
constexpr const char* kRemoteByAnotherName = "127.0.1";

constexpr const char* kMakeCertificates = R"(set -e
  new() { openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $1.key -subj /CN=$2 "${@:3}"; }
  for authority in ca stranger; do new $authority $authority -x509 -days 2 -out $authority.pem; done
  for name in server:127.1 client:reader; do
    new ${name%:*} ${name#*:} | openssl x509 -req -CA ca.pem -CAkey ca.key -set_serial $RANDOM -days 2 \
      -extfile <(echo subjectAltName=DNS:${name#*:}) -out ${name%:*}.pem
  done)";

Outcome ConnectTo(const Sandbox& sandbox, const std::string& host, const std::string& settings) {
  sandbox.ConfigureTap(fmt::format(
      R"({{"url": "mysql://{0}:{1}@{2}:{3}/{0}"{4}{5}}})", sandbox.name(), Sandbox::kPassword, host,
      sandbox.server().port(), settings.empty() ? "" : ", ", settings));
  return RunCommand(Sandbox::Tap(), sandbox.Inside());
}

MATCHER(Reads, "") { return arg.code == 0 && arg.out.contains("RECORD"); }

MATCHER_P(IsRefusedNaming, setting, "") {
  return arg.code != 0 && arg.code != 75 && !arg.out.contains("RECORD") &&
         arg.err.contains(setting);
}

TEST(Tls, ServerAndClientProveWhoTheyAre) {
  const TempFolder keys;
  const Outcome made = RunShell(kMakeCertificates, {.folder = keys.path()});
  ASSERT_EQ(made.code, 0) << made;
  Server server({"--ssl-ca=" + keys / "ca.pem", "--ssl-cert=" + keys / "server.pem",
                 "--ssl-key=" + keys / "server.key"});
  Sandbox sandbox(server);
  CreateOrders(sandbox, 1);
  // From here on, a read that succeeds was encrypted.
  sandbox.source().Execute("ALTER USER " + sandbox.name() + " REQUIRE SSL");
  const std::string ca = fmt::format(R"("ssl_ca": "{}")", keys / "ca.pem");
  const std::string stranger = fmt::format(R"("ssl_ca": "{}")", keys / "stranger.pem");

  EXPECT_THAT(ConnectTo(sandbox, kRemote, ca), Reads());
  EXPECT_THAT(ConnectTo(sandbox, kRemote, ""), IsRefusedNaming("ssl_ca"));
  EXPECT_THAT(ConnectTo(sandbox, kRemote, stranger), IsRefusedNaming("ssl_ca"));
  EXPECT_THAT(ConnectTo(sandbox, kRemoteByAnotherName, ca), IsRefusedNaming("ssl_mode"));

  const std::string chain_only = R"("ssl_mode": "verify_ca", )";
  EXPECT_THAT(ConnectTo(sandbox, kRemoteByAnotherName, chain_only + ca), Reads());
  EXPECT_THAT(ConnectTo(sandbox, kRemote, chain_only + stranger), IsRefusedNaming("ssl_ca"));
  EXPECT_THAT(ConnectTo(sandbox, kRemote, R"("ssl_mode": "verify_ca")"), IsRefusedNaming("ssl_ca"));
  EXPECT_THAT(ConnectTo(sandbox, kRemote, R"("ssl_mode": "required")"), Reads());
  EXPECT_THAT(ConnectTo(sandbox, kRemote, R"("ssl_mode": "preferred")"), Reads());
  EXPECT_THAT(ConnectTo(sandbox, kRemote, R"("ssl_mode": "disabled")"), IsRefusedNaming("denied"));

  sandbox.source().Execute("ALTER USER " + sandbox.name() + " REQUIRE X509");
  EXPECT_THAT(ConnectTo(sandbox, kRemote, ca), IsRefusedNaming("denied"));
  EXPECT_THAT(ConnectTo(sandbox, kRemote,
                        fmt::format(R"({}, "ssl_cert": "{}", "ssl_key": "{}")", ca,
                                    keys / "client.pem", keys / "client.key")),
              Reads());
}

TEST(Tls, NeverFallsBackToPlaintext) {
  Server server({Server::IsMysql() ? "--tls-version=" : "--skip-ssl"});
  Sandbox sandbox(server);
  CreateOrders(sandbox, 1);
  EXPECT_THAT(ConnectTo(sandbox, kRemote, ""), IsRefusedNaming("ssl_mode"));
  for (const char* mode : {"required", "verify_ca", "verify_identity"}) {
    EXPECT_THAT(ConnectTo(sandbox, "127.0.0.1", fmt::format(R"("ssl_mode": "{}")", mode)),
                IsRefusedNaming("ssl_"));
  }
  EXPECT_THAT(ConnectTo(sandbox, kRemote, R"("ssl_mode": "disabled")"), Reads());
  EXPECT_THAT(ConnectTo(sandbox, kRemote, R"("ssl_mode": "preferred")"), Reads());
  EXPECT_THAT(ConnectTo(sandbox, "127.0.0.1", ""), Reads());
}

}  // namespace
}  // namespace singer::test
