#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tap-mysql/settings.h"
#include "tap-mysql/state/bookmark.h"

// Every row has a number, which its key decides, and a hash of its values. Rows whose numbers agree
// but for the lowest `shift` bits form a block, and its digest is the sum of their hashes. Sums can
// be merged, so blocks are gathered small and widened once it is known how the rows are spread.
namespace tap {

class Digests {
 public:
  struct Block {
    std::uint64_t number = 0;  // That of its rows, shifted.
    std::uint64_t digest = 0;
  };

  // Blocks are widened rather than exceed this many, which bounds the memory and the text.
  static constexpr std::size_t kMostBlocks = 320'000;

  explicit Digests(unsigned shift) : shift_(shift) {}

  // Also takes a sum of hashes, with the number of any of its rows.
  void Add(std::uint64_t row_number, std::uint64_t hash);

  // The blocks that have rows, in ascending order. Calling it may raise the shift.
  [[nodiscard]] std::span<const Block> blocks();
  [[nodiscard]] unsigned shift() const { return shift_; }

  // Visits the blocks as they would be at a higher shift. REQUIRES: no Add since blocks().
  void ForEachAt(unsigned shift, const std::function<void(Block)>& visit) const;

  // The shift at which a table of so many rows is worth keeping: from 12 to 24 rows a block.
  [[nodiscard]] unsigned ShiftFor(std::uint64_t rows);

  struct Difference {
    unsigned shift = 0;
    std::vector<std::uint64_t> changed;  // Ascending.
    std::size_t unchanged = 0;
  };

  // Compares at the higher of the two shifts, and leaves only the unchanged blocks here.
  [[nodiscard]] Difference KeepUnchanged(Digests earlier);

 private:
  void Settle();
  void Widen(unsigned shift);

  unsigned shift_;
  std::vector<Block> blocks_;
  std::size_t settled_ = 0;  // So many at the front are ascending and distinct.
};

// What the copy keeps of a table, to say which rows it holds.
struct Summary {
  std::string plan;
  Hasher hasher = Hasher::kTap;
  std::uint64_t rows = 0;  // Near enough to size the blocks by.
  Digests digests;

  // Nothing if the text did not come from Write.
  [[nodiscard]] static std::optional<Summary> Parse(const DigestText& text);

  [[nodiscard]] DigestText Write();

  // Where to gather the next digests of the table. It is lower
  // than the present shift, but not below `lowest`, if the blocks have grown too full.
  [[nodiscard]] unsigned NextShift(unsigned lowest);
};

}  // namespace tap
