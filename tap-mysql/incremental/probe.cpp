#include "tap-mysql/incremental/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <random>

#include "common/text.h"
#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/connection.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

constexpr std::int64_t kRowsPerChunk = 50000;
constexpr std::size_t kMostSuspectsNamed = 50000;

std::vector<std::uint64_t> SortedNumbers(Connection& connection, const std::string& sql) {
  std::vector<std::uint64_t> numbers;
  for (RowReader reader(connection, sql, {ColumnKind::kUnsigned}); reader.Next();) {
    numbers.push_back(reader.row()[0].integer);
  }
  std::ranges::sort(numbers);
  return numbers;
}

// The first column of each row.
std::vector<std::string> QueryKeys(Connection& connection, const std::string& sql,
                                   ColumnKind kind) {
  std::vector<std::string> keys;
  for (RowReader reader(connection, sql, {kind}); reader.Next();) {
    if (KeyValue key = KeyValueOf(kind, reader.row()[0])) keys.push_back(std::move(*key));
  }
  return keys;
}

}  // namespace

KeyValue Probe::LowestKeyOutside(const Condition& swept, const KeyValue& from,
                                 const std::string& to, Depth depth) {
  const Condition range = key_.Between(from, to);
  return range == kNoRow ? std::nullopt : LowestIn(range, depth, swept);
}

KeyValue Probe::LowestOpenKey(const KeyValue& from, const std::string& to, Depth depth) {
  std::string below = to;
  for (const Condition& share : key_.Shares(from)) {
    below = LowestInShare(share, from, below, depth).value_or(below);
  }
  return below == to ? std::nullopt : KeyValue(below);
}

KeyValue Probe::LowestInShare(const Condition& share, const KeyValue& from, const std::string& to,
                              Depth depth) {
  Condition range = AllOf({key_.Between(from, to), share});
  if (range == kNoRow) return std::nullopt;
  // Leaving out the unkeyed rows would cost a test of each row, and they can only raise a false
  // alarm.
  const std::int64_t rows = RowsInDoubt(from ? range : AllOf({key_.Is("<", to), share}), depth);
  if (rows == 0) return std::nullopt;

  // Something is open, or changed meanwhile. Most chunks are too quickly read for that to happen,
  // and they keep the lists of the others in bounds.
  const Column* walked = rows > kRowsPerChunk ? WalkingColumn() : nullptr;
  if (walked == nullptr) return LowestIn(range, depth);
  const std::string name = QuoteName(walked->name);
  KeyValue lowest;
  for (Condition rest; rest != kNoRow;) {
    const std::vector<std::string> edge =
        QueryKeys(dirty_,
                  fmt::format("{} ORDER BY {} LIMIT 1 OFFSET {}",
                              table_.Select(name, AllOf({range, rest})), name, kRowsPerChunk),
                  walked->kind);
    const std::string last = edge.empty() ? "" : KeyLiteral(walked->kind, edge[0]);
    const Condition chunk =
        AllOf({range, rest, edge.empty() ? "" : fmt::format("{} <= {}", name, last)});
    if (KeyValue found = RowsInDoubt(chunk, depth) > 0 ? LowestIn(chunk, depth) : KeyValue()) {
      range = AllOf({key_.Between(from, found), share});
      lowest = std::move(found);
    }
    rest = edge.empty() ? kNoRow : fmt::format("{} > {}", name, last);
  }
  return lowest;
}

// Zero if the rows look the same with and without what is not committed. The order of the two
// reads does not matter: a row that stays open until the snapshot is in one and not the other.
std::int64_t Probe::RowsInDoubt(const Condition& rows, Depth depth) {
  const std::string checksum = depth == Depth::kKeys ? table_.IdentityChecksum()
                                                     : fmt::format("SUM({})", table_.ContentHash());
  const std::string sql = table_.Select("COUNT(*), " + checksum, rows);
  std::future<TextRows> clean =
      std::async(&dirty_ == &clean_ ? std::launch::deferred : std::launch::async,
                 [&] { return clean_.Query(sql); });
  dirty_.ReadUncommittedOnce();
  const TextRows dirty = dirty_.Query(sql);
  const std::int64_t count = singer::ParseInteger(dirty.at(0).at(0)).value_or(0);
  return count == 0 || dirty == clean.get() ? 0 : count;
}

KeyValue Probe::LowestIn(const Condition& chunk, Depth depth, const Condition& sent) {
  const std::string identity = table_.IdentityHash();
  const std::string hashes =
      identity + " << 32" + (depth == Depth::kKeys ? "" : " | " + table_.ContentHash());
  dirty_.ReadUncommittedOnce();
  const std::vector<std::uint64_t> dirty = SortedNumbers(dirty_, table_.Select(hashes, chunk));
  std::vector<std::uint64_t> suspects;
  std::ranges::set_difference(dirty,
                              SortedNumbers(clean_, table_.Select(hashes, AllOf({chunk, sent}))),
                              std::back_inserter(suspects));
  if (suspects.empty()) return std::nullopt;
  for (std::uint64_t& suspect : suspects) suspect >>= 32;

  // A second look drops the rows that were only deleted or moved between the two lists.
  const Condition suspected = suspects.size() > kMostSuspectsNamed
                                  ? ""
                                  : fmt::format("{} IN ({})", identity, fmt::join(suspects, ","));
  dirty_.ReadUncommittedOnce();
  const std::vector<std::string> lowest = QueryKeys(
      dirty_, table_.Select(key_.Value(), AllOf({chunk, suspected})) + " ORDER BY 1 LIMIT 1",
      plan_.ReplicationKind());
  return lowest.empty() ? KeyValue() : lowest[0];
}

const Column* Probe::WalkingColumn() const {
  const Column* key = plan_.replication_key[0];
  if (plan_.replication_key.size() == 1 && plan_.table->IsIndexed(*key)) return key;
  return plan_.IsPageable() ? plan_.key[0] : nullptr;
}

// INNODB_TRX is a cache. It is fresh if it shows this very statement.
bool NoWriterIsOpen(Connection& connection) {
  TextRows counts;
  connection.BeginSnapshot();
  try {
    counts = connection.Query(
        fmt::format("SELECT SUM(trx_query LIKE '%probe {}%'), SUM(trx_rows_modified > 0) FROM "
                    "information_schema.INNODB_TRX",
                    std::random_device()()));
  } catch (const ServerError& error) {
    if (error.IsConnectionLost()) throw;
  }
  connection.EndSnapshot();
  return counts == TextRows{{"1", "0"}};
}

}  // namespace tap
