#include "tap-mysql/compare/digests.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <ranges>

#include "common/text.h"

namespace tap {
namespace {

constexpr unsigned kHighestShift = 63;
constexpr std::size_t kMostUnsettled = 1 << 16;
constexpr std::uint64_t kFewestRowsPerBlock = 12;
constexpr std::uint64_t kMostRowsPerBlock = 48;
constexpr std::size_t kLineBytes = 4000;
constexpr int kBase = 36;

void AppendNumber(std::uint64_t number, std::string& text) {
  std::array<char, 16> digits{};
  text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), number, kBase).ptr);
}

std::string TagOf(std::span<const std::string> lines) {
  XXH64_hash_t hash = 0;
  for (const std::string& line : lines) hash = XXH3_64bits_withSeed(line.data(), line.size(), hash);
  return fmt::format("{:016x}", hash);
}

}  // namespace

// Rows come in the order of their numbers, or else soon meet a run of blocks without gaps.
void Digests::Add(std::uint64_t row_number, std::uint64_t hash) {
  const std::uint64_t number = row_number >> shift_;
  if (!blocks_.empty()) {
    const std::uint64_t guess = number - blocks_.front().number;
    Block& likely = guess < settled_ ? blocks_[guess] : blocks_.back();
    if (likely.number == number) {
      likely.digest += hash;
      return;
    }
  }
  if (blocks_.size() == kMostUnsettled) blocks_.reserve(kMostBlocks + kMostUnsettled);
  blocks_.push_back({number, hash});
  if (blocks_.size() - settled_ == kMostUnsettled) Settle();
}

std::span<const Digests::Block> Digests::blocks() {
  Settle();
  return blocks_;
}

void Digests::Settle() {
  if (settled_ == blocks_.size()) return;
  const auto middle = blocks_.begin() + static_cast<std::ptrdiff_t>(settled_);
  if (!std::ranges::is_sorted(middle, blocks_.end(), {}, &Block::number)) {
    std::ranges::sort(middle, blocks_.end(), {}, &Block::number);
  }
  std::ranges::inplace_merge(blocks_, middle, {}, &Block::number);
  Widen(shift_);
  while (blocks_.size() > kMostBlocks) Widen(shift_ + 1);
}

void Digests::Widen(unsigned shift) {
  settled_ = 0;
  ForEachAt(shift, [this](Block block) { blocks_[settled_++] = block; });
  blocks_.resize(settled_);
  shift_ = shift;
}

void Digests::ForEachAt(unsigned shift, const std::function<void(Block)>& visit) const {
  const unsigned by = shift - shift_;
  for (auto at = blocks_.begin(); at != blocks_.end();) {
    Block merged = {at->number >> by};
    for (; at != blocks_.end() && at->number >> by == merged.number; ++at) {
      merged.digest += at->digest;
    }
    visit(merged);
  }
}

unsigned Digests::ShiftFor(std::uint64_t rows) {
  // Two neighbours become one block when the highest bit in which they differ is shifted out.
  std::array<std::size_t, kHighestShift + 2> merged_by{};
  for (const auto& [low, high] : blocks() | std::views::pairwise) {
    ++merged_by.at(static_cast<std::size_t>(std::bit_width(low.number ^ high.number)));
  }
  const std::uint64_t wanted = std::max<std::uint64_t>(1, rows / kFewestRowsPerBlock);
  unsigned shift = shift_;
  for (std::size_t count = blocks_.size(); count > wanted && shift < kHighestShift;) {
    count -= merged_by.at(++shift - shift_);
  }
  return shift;
}

Digests::Difference Digests::KeepUnchanged(Digests earlier) {
  Settle();
  earlier.Settle();
  Difference difference = {std::max(shift_, earlier.shift_), {}};
  earlier.Widen(difference.shift);
  auto old = earlier.blocks_.begin();
  const auto end = earlier.blocks_.end();
  ForEachAt(difference.shift, [&](Block block) {
    for (; old != end && old->number < block.number; ++old) {
      difference.changed.push_back(old->number);
    }
    const bool existed = old != end && old->number == block.number;
    if (existed && old->digest == block.digest) {
      ++difference.unchanged;
    } else {
      difference.changed.push_back(block.number);
    }
    if (existed) ++old;
  });
  for (; old != end; ++old) difference.changed.push_back(old->number);
  std::erase_if(blocks_, [&](Block block) {
    return std::ranges::binary_search(difference.changed,
                                      block.number >> (difference.shift - shift_));
  });
  settled_ = blocks_.size();
  return difference;
}

// The lines are a tag that hashes all the others, a heading, and then the digests. Before a digest
// stands its block's number and a colon, unless that is one more than the last.
DigestText Summary::Write() {
  const unsigned shift = digests.ShiftFor(rows);
  DigestText text = {"", fmt::format("{} {} {} {}", plan, NameOf(hasher), shift, rows), ""};
  std::uint64_t expected = 0;
  digests.ForEachAt(shift, [&](Digests::Block block) {
    if (text.back().size() >= kLineBytes) text.emplace_back().reserve(kLineBytes + 32);
    std::string& line = text.back();
    if (block.number != std::exchange(expected, block.number + 1)) {
      AppendNumber(block.number, line);
      line += ':';
    }
    AppendNumber(block.digest, line);
    line += ' ';
  });
  text[0] = TagOf(std::span(text).subspan(1));
  return text;
}

std::optional<Summary> Summary::Parse(const DigestText& text) {
  if (text.size() < 2 || text[0] != TagOf(std::span(text).subspan(1))) return std::nullopt;
  const std::vector<std::string> heading = singer::Split(text[1], ' ');
  if (heading.size() != 4 || singer::CountIn(heading[2]) > kHighestShift) return std::nullopt;
  const auto shift = static_cast<unsigned>(singer::CountIn(heading[2]));
  Summary summary = {heading[0], HasherNamed(heading[1]), singer::CountIn(heading[3]),
                     Digests(shift)};
  std::uint64_t block = 0;
  for (const std::string_view line : text | std::views::drop(2)) {
    for (const char* at = line.begin(); at < line.end(); ++at) {
      std::uint64_t number = 0;
      at = std::from_chars(at, line.end(), number, kBase).ptr;
      if (at != line.end() && *at == ':') {
        block = number;
      } else {
        summary.digests.Add(block++ << shift, number);
      }
    }
  }
  return summary;
}

unsigned Summary::NextShift(unsigned lowest) {
  const std::uint64_t wanted =
      std::min<std::uint64_t>(rows / kMostRowsPerBlock, Digests::kMostBlocks / 2);
  const std::uint64_t count = std::max<std::size_t>(1, digests.blocks().size());
  if (count >= wanted) return digests.shift();
  const auto finer_by = static_cast<unsigned>(std::bit_width(wanted / count)) + 1;
  return std::max(digests.shift(), lowest + finer_by) - finer_by;
}

}  // namespace tap
