
#include <gmock/gmock.h>

#include "common/errors.h"
#include "common/json.h"
#include "tap-mysql/mysql/endpoint.h"

namespace tap {
namespace {

using singer::Json;
using testing::HasSubstr;
using testing::Not;

TEST(Url, DecodesEveryPart) {
  EXPECT_EQ(
      ParseUrl("MySQL+pymysql://a%40b:p%2F@ss:w#rd@[::1]:3307/gr%C3%B6%C3%9Fe?ssl-mode=required"),
      Json::parse(R"({"user": "a@b", "password": "p/@ss:w#rd", "ssl_mode": "required",
                      "database": "größe", "host": "::1", "port": 3307})"));
}

TEST(Url, AnErrorNeverQuotesThePassword) {
  for (const char* url : {"postgres://u:hunter2@h/d", "mysql://u:hunter2", "u:hunter2@h",
                          "mysql://u@h/d?password=hunter2", "mysql://u:hunter2@[::1/d"}) {
    EXPECT_THAT([&] { static_cast<void>(ParseUrl(url)); },
                testing::ThrowsMessage<singer::SettingsError>(Not(HasSubstr("hunter2"))))
        << url;
  }
}

TEST(Url, OnlyLoopbackGoesWithoutTls) {
  const auto tls_for = [](const std::string& host) {
    return ResolveEndpoint({{"url", "mysql://u:p@" + host + "/d"}}).tls;
  };
  for (const char* host : {"localhost", "127.0.0.1", "127.8.9.10", "[::1]"}) {
    EXPECT_EQ(tls_for(host), TlsMode::kDisabled) << host;
  }
  for (const char* host : {"db.example.com", "127.example.com", "localhost.example.com"}) {
    EXPECT_EQ(tls_for(host), TlsMode::kVerifyIdentity) << host;
  }
}

}  // namespace
}  // namespace tap
