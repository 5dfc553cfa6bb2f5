#include "tap-mysql/compare/hashing.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "common/signals.h"
#include "tap-mysql/mysql/packed_row.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

constexpr std::uint64_t kRowsPerGlance = 4096;
constexpr std::size_t kLongestBytesCopied = 512;

// The server returns digests in groups of blocks, and leaves out those of a group whose sum it was
// told. For a group of few blocks the telling would cost more than it saves.
constexpr unsigned kGroupShift = 8;
constexpr std::ptrdiff_t kFewestBlocksToTell = 8;

std::uint64_t GroupOf(Digests::Block block) { return block.number >> kGroupShift; }

// "group:sum", quoted, for each group that is worth telling.
std::string KnownGroups(std::span<const Digests::Block> blocks) {
  std::string list = "''";
  const auto same_group = [](auto a, auto b) { return GroupOf(a) == GroupOf(b); };
  for (const auto group : blocks | std::views::chunk_by(same_group)) {
    if (std::ssize(group) < kFewestBlocksToTell) continue;
    std::uint64_t sum = 0;
    for (const Digests::Block block : group) sum += block.digest;
    list += fmt::format(",'{}:{}'", GroupOf(group.front()), sum);
  }
  return list;
}

// Removes a number in base 36, and the space after it.
std::uint64_t TakeNumber(std::string_view& text) {
  std::uint64_t number = 0;
  const char* const end = std::from_chars(text.begin(), text.end(), number, 36).ptr;
  text = {end == text.end() ? end : end + 1, text.end()};
  return number;
}

}  // namespace

Hasher ChooseHasher(const Settings& settings, Connection& connection, std::optional<Hasher> last) {
  if (settings.hasher) return *settings.hasher;
  const bool distant = last == Hasher::kServer
                           ? connection.round_trip() >= kDistantRoundTrip / 3
                           : connection.IsFartherThan(kDistantRoundTrip * (last ? 3 : 1));
  return distant ? Hasher::kServer : Hasher::kTap;
}

std::vector<std::string> RowHashes::Extra() const {
  std::vector<std::string> extra = numbering_.Extra();
  if (hasher_ == Hasher::kServer) extra.push_back(table_.ContentHash());
  return extra;
}

std::uint64_t RowHashes::Of(Row row) {
  if (hasher_ == Hasher::kServer) return row.back().integer;
  packed_.Truncate(0);
  for (std::size_t i = 0; i < plan_.fields.size(); ++i) {
    const Cell& cell = row[i];
    if (cell.null || cell.bytes.size() <= kLongestBytesCopied) {
      PackCell(plan_.fields[i].column->kind, cell, packed_);
      continue;
    }
    packing::Put('L', packed_);  // No packed cell begins so.
    packing::Put(XXH3_64bits(cell.bytes.data(), cell.bytes.size()), packed_);
  }
  return XXH3_64bits(packed_.view().data(), packed_.size());
}

std::uint64_t RowHashes::Gather(Connection& connection, const Condition& rows, Digests& earlier,
                                Digests& found, Progress& progress) {
  std::uint64_t count = 0;
  std::uint64_t shown = 0;
  const auto show = [&] {
    singer::ThrowIfStopRequested();
    progress.Compare(plan_.stream, count - std::exchange(shown, count), count);
  };
  show();
  if (hasher_ == Hasher::kServer) {
    count = GatherOnServer(connection, rows, earlier, found);
  } else {
    const Projection all = table_.Fields(Extra());
    for (RowReader reader(connection, table_.Select(all.list, rows), all.kinds); reader.Next();) {
      found.Add(numbering_.Of(reader.row()), Of(reader.row()));
      if (++count % kRowsPerGlance == 0) show();
    }
  }
  show();
  return count;
}

std::uint64_t RowHashes::GatherOnServer(Connection& connection, const Condition& rows,
                                        Digests& earlier, Digests& found) const {
  const unsigned shift = found.shift();
  std::span<const Digests::Block> known = earlier.blocks();
  if (earlier.shift() != shift) known = {};
  const std::string blocks =
      table_.Select(fmt::format("{} AS b, SUM({}) AS d, COUNT(*) AS n", numbering_.BlockAt(shift),
                                table_.ContentHash()),
                    rows);
  const std::string sql = fmt::format(
      "SELECT g, n, IF(CONCAT(g, ':', d) IN ({}), NULL, each_block) FROM ("
      "SELECT b >> {} AS g, CAST(SUM(n) AS UNSIGNED) AS n, SUM(d) AS d, GROUP_CONCAT(CONV(b & {}, "
      "10, 36), ' ', CONV(d, 10, 36) SEPARATOR ' ') AS each_block FROM ({} GROUP BY 1) AS blocks "
      "GROUP BY 1) AS each_group",
      KnownGroups(known), kGroupShift, (1U << kGroupShift) - 1, blocks);
  std::uint64_t count = 0;
  using enum ColumnKind;
  for (RowReader reader(connection, sql, {kUnsigned, kUnsigned, kText}); reader.Next();) {
    const Row row = reader.row();
    const std::uint64_t group = row[0].null ? 0 : row[0].integer;
    count += row[1].integer;
    if (row[2].null) {
      for (const auto [number, digest] : std::ranges::equal_range(known, group, {}, GroupOf)) {
        found.Add(number << shift, digest);
      }
      continue;
    }
    for (std::string_view rest = row[2].bytes; !rest.empty();) {
      const std::uint64_t number = group << kGroupShift | TakeNumber(rest);
      found.Add(number << shift, TakeNumber(rest));
    }
  }
  return count;
}

}  // namespace tap
