// Tables and values that are larger than the programs may be.

#include <gtest/gtest.h>

#include "tests/faults/orders.h"

namespace singer::test {
namespace {

constexpr std::size_t kMebibyte = 1 << 20;

TEST(Memory, DoesNotFollowTheTable) {
  constexpr int kRows = 150'000;
  Sandbox sandbox;
  CreateOrders(sandbox, kRows, kWideRow);
  Process tap(Sandbox::Tap(), sandbox.Inside("", Output::kPiped));
  Process target(Sandbox::Target(), sandbox.Inside(), tap);
  std::size_t tap_peak = 0;
  std::size_t target_peak = 0;
  ASSERT_TRUE(Eventually([&] {
    tap_peak = std::max(tap_peak, tap.PeakMemory());
    target_peak = std::max(target_peak, target.PeakMemory());
    return !target.Running();
  }));
  ASSERT_EQ(target.Wait().code, 0);
  EXPECT_EQ(sandbox.Copy().Text("SELECT count(*) FROM orders"), std::to_string(kRows));
  EXPECT_GT(std::min(tap_peak, target_peak), kMebibyte);
  EXPECT_LT(tap_peak, 32 * kMebibyte);
  EXPECT_LT(target_peak, 128 * kMebibyte);
}

TEST(Size, BlobOf100Megabytes) {
  Sandbox sandbox;
  sandbox.source().Execute(
      "SET sql_log_bin = 0; CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB) ENGINE MyISAM;"
      "INSERT INTO t VALUES (1, CONCAT(x'FF', REPEAT(BINARY(SPACE(1000)), 100000), x'22'))");
  const Outcome outcome =
      RunShell("tap-mysql -c tap.json | target-sqlite -c target.json", sandbox.Inside());
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(sandbox.Copy().Text(
                "SELECT typeof(b), length(b), hex(substr(b, 1, 2)), hex(substr(b, -2)), "
                "CAST(substr(b, 2, 100000000) AS TEXT) = printf('%100000000s', '') FROM t"),
            "blob|100000002|FF20|2022|1");
}

}  // namespace
}  // namespace singer::test
