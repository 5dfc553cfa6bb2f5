#include "tap-mysql/compare/digests.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace tap {
namespace {

using Rows = std::map<std::uint64_t, std::uint64_t>;  // Hashes by number.

Summary Summarize(const Rows& rows) {
  Summary summary = {"plan", Hasher::kTap, rows.size(), Digests(0)};
  // Every other row first, so that they do not come in order.
  for (const std::uint64_t parity : {0, 1}) {
    for (const auto [number, hash] : rows) {
      if (hash % 2 == parity) summary.digests.Add(number, hash);
    }
  }
  return summary;
}

TEST(Digests, FindJustTheBlocksOfChangedRowsAfterATripThroughText) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  for (const int bits : {10, 20, 32, 64}) {
    for (const int count : {1, 50, 5000, 400'000}) {
      Rows rows;
      const auto any_number = [&] { return random() >> (64 - bits); };
      for (int i = 0; i < count; ++i) rows[any_number()] = random();
      Summary earlier = Summary::Parse(Summarize(rows).Write()).value();
      EXPECT_LE(earlier.digests.blocks().size(), std::max<std::size_t>(2, rows.size() / 12));

      const std::uint64_t changed[] = {rows.begin()->first, any_number(), any_number()};
      rows.erase(changed[0]);
      rows[changed[1]] = rows[changed[2]] = random();
      const auto difference = Summarize(rows).digests.KeepUnchanged(std::move(earlier.digests));
      std::set<std::uint64_t> blocks;
      for (const std::uint64_t number : changed) blocks.insert(number >> difference.shift);
      EXPECT_EQ(difference.changed, std::vector(blocks.begin(), blocks.end())) << bits << count;
    }
  }
}

TEST(Digests, StayWithinTheirLimitHoweverManyRowsCome) {
  Digests digests(0);
  for (std::uint64_t id = 0; id < 3 * Digests::kMostBlocks; ++id) digests.Add(id, 1);
  EXPECT_EQ(digests.blocks().size(), 3 * Digests::kMostBlocks / 4);
  EXPECT_EQ(digests.blocks().back().digest, 4);
}

TEST(Digests, ThatWereAlteredAreNotUsed) {
  DigestText text = Summarize({{1, 2}}).Write();
  text.back() += "1 ";
  EXPECT_FALSE(Summary::Parse(text));
}

}  // namespace
}  // namespace tap
