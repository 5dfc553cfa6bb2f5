#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/json_fwd.h"

// The `x-sync` members that the tap writes and the target reads. docs/hints.md gives their
// meanings.
namespace protocol {

inline constexpr std::int64_t kStateVersion = 1;

// The members of a bookmark that stand for rows which the copy is taken to hold.
inline constexpr const char* kChecksumMembers[] = {"window_rows", "boundary_rows", "unkeyed_rows"};

struct Checkpoint {
  std::int64_t number = 0;
  std::optional<std::int64_t> load = {};  // Set while a load of the whole table is unfinished.
};

struct Index {
  std::string name;
  std::vector<std::string> columns;
};

struct ForeignKey {
  std::vector<std::string> columns;
  std::string stream;
  std::vector<std::string> references;
};

// How rows fall into blocks, and which blocks a read sends if not all.
struct Blocks {
  std::vector<std::string> columns = {};
  std::vector<std::string> by_digits = {};
  bool hashed = false;

  std::string compared = {};  // The tag of the digests that the read goes by. Empty if it is whole.
  unsigned shift = 0;
  std::vector<std::uint64_t> changed = {};  // Ascending.
};

struct NumberSpan {
  std::uint64_t first;
  std::uint64_t last;
};

// The rows' numbers in some blocks, which must ascend. No span has both signs, if taken as signed.
[[nodiscard]] std::vector<NumberSpan> SpansOf(std::span<const std::uint64_t> blocks,
                                              unsigned shift);

// What a row adds to the sum by which the target checks that it numbers rows as the tap does.
[[nodiscard]] constexpr std::uint64_t PlacementOf(std::uint64_t number) { return 2 * number + 1; }

enum class Covers { kChanges, kRange, kAll };

// In a SCHEMA: what the read relies on and promises, and then the source's shape.
struct ReadHints {
  Covers covers = Covers::kChanges;
  bool prune = false;
  bool tombstones = false;
  std::optional<Checkpoint> continues_from = {};
  std::string from = {};
  std::vector<std::string> withheld = {};
  std::vector<std::string> departed = {};
  std::optional<Blocks> blocks = {};

  std::string id = {};
  std::string source = {};
  std::string plan = {};
  std::vector<std::string> replication_key = {};
  std::map<std::string, std::string> types = {};
  std::vector<std::string> identifiers = {};
  std::vector<std::string> caseless = {};
  std::vector<std::string> caseless_key = {};
  std::vector<Index> indexes = {};
  std::vector<ForeignKey> foreign_keys = {};

  // Whether the read sends only the blocks that differ from the copy's digests.
  [[nodiscard]] bool Compares() const { return blocks && !blocks->compared.empty(); }
};

enum class Outcome { kPartial, kDone, kFailed, kSkipped, kUnselected, kGone };

// What became of a read.
struct Report {
  std::string id;
  Outcome outcome = Outcome::kDone;
  std::optional<Checkpoint> checkpoint = {};
  std::optional<std::string> highest_key = {};
  bool keys_listed = false;
  std::string error = {};
};

enum class RunStatus { kOpen, kComplete, kFailed };

// In a STATE's value.
struct RunHints {
  RunStatus run = RunStatus::kOpen;
  bool follows = false;
  bool hold = false;
  bool rollback = false;
  bool retry = false;
  std::string error = {};
  std::vector<Report> reads = {};
};

[[nodiscard]] std::string NameOf(Outcome outcome);

[[nodiscard]] singer::Json ToJson(const ReadHints& hints);
[[nodiscard]] singer::Json ToJson(const RunHints& hints);

// A member that is absent or of another type counts as null. Throws Error for a later version.
[[nodiscard]] ReadHints ParseReadHints(const singer::Json& given);
[[nodiscard]] RunHints ParseRunHints(const singer::Json& given);

// Of a bookmark or a report.
[[nodiscard]] std::optional<Checkpoint> CheckpointIn(const singer::Json& given,
                                                     const char* member = "checkpoint");

}  // namespace protocol
