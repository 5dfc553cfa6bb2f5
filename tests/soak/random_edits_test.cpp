// Edits that a weak digest would take for no change, each made in thousands of blocks.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>

#include "common/text.h"
#include "tests/soak/dice.h"
#include "tests/support/sandbox.h"

namespace singer::test {
namespace {

// Each changes two rows of a block, which `first` tells apart. {0} is a random number.
constexpr auto kEdits = std::to_array<std::string_view>({
    // This flips only two bits of a plain CRC-32, so in a sum of those it would often cancel.
    "at = at + INTERVAL 292157 MICROSECOND",
    "a = a + {0}",
    "a = a ^ {0}",
    "a = a + IF(first, {0}, -{0})",
    "a = a + {0}, b = b - {0}",
    "flag = 1 - flag",  // The two rows swap their values.
    "a = a + b, b = a - b, a = a - b",
    "s = CONCAT(s, LEFT(t, 1)), t = SUBSTR(t, 2)",
    "s = CONCAT(s, ' ')",
    "s = IF(BINARY s = UPPER(s), LOWER(s), UPPER(s))",
    "maybe = IF(maybe IS NULL, IF(first, '', 'N'), NULL)",
    "f = f + 0.0000002",
    "at = at + INTERVAL IF(first, 1, -1) MICROSECOND",
});

class RandomEdits : public testing::TestWithParam<std::string> {};

TEST_P(RandomEdits, NeverCancelInADigest) {
  constexpr int kBlocks = 3000;
  Dice dice(std::stoull(EnvironmentOr("SOAK_SEED", "1")));
  Sandbox sandbox;
  sandbox.ConfigureTap(fmt::format(R"({{"hash_on": "{}"}})", GetParam()));
  sandbox.source().Execute(fmt::format(
      "CREATE TABLE t (id INT PRIMARY KEY, first BOOL, flag BOOL, a BIGINT, b BIGINT, s TEXT, "
      "t TEXT, maybe TEXT, f FLOAT, at DATETIME(6));"
      "INSERT INTO t SELECT n, n % 2, n % 2, CRC32(n + {}), -n, 'ab', CONCAT(REPEAT('cd', 9), n), "
      "NULL, 1, "
      "'2020-01-01' FROM {}",
      dice.Between(0, 9999), Numbers(0, 16 * kBlocks - 1)));
  ASSERT_TRUE(sandbox.Sync().Succeeded());
  const std::size_t rounds = std::stoul(EnvironmentOr("SOAK_EDITS", std::to_string(kEdits.size())));
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::string_view edit = kEdits.at(round % kEdits.size());
    // A third of the blocks: were most to differ, the table would be sent whole.
    sandbox.source().Execute(
        fmt::format("UPDATE t SET {} WHERE id DIV 16 % 3 = {} AND id % 16 DIV 2 = {}",
                    fmt::format(fmt::runtime(edit), dice.Between(1, 99)), dice.Between(0, 2),
                    dice.Between(0, 7)));
    const SyncOutcome outcome = sandbox.Sync();
    EXPECT_THAT(outcome.tap.err, testing::HasSubstr("Sent " + WithCommas(16 * kBlocks / 3)))
        << edit;
  }
  EXPECT_EQ(sandbox.Differences(), "");
}

INSTANTIATE_TEST_SUITE_P(, RandomEdits, testing::Values("tap", "server"),
                         [](const auto& hasher) { return hasher.param; });

}  // namespace
}  // namespace singer::test
