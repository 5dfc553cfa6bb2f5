#pragma once

#include <exception>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "target-sqlite/decode/line_reader.h"
#include "target-sqlite/decode/stream_schema.h"
#include "target-sqlite/decode/value.h"

// The input, decoded. docs/hints.md defines the hints.
namespace target {

// A row begins with two members of the RECORD's envelope, and goes on with the schema's fields.
inline constexpr std::size_t kTimeExtractedCell = 0;
inline constexpr std::size_t kVersionCell = 1;
inline constexpr std::size_t kFirstFieldCell = 2;

using SchemaPointer = std::shared_ptr<const StreamSchema>;

// What Values point into: the input itself, or `arena` for what had to be converted.
struct Backing {
  explicit Backing(singer::Buffer given) : lines(std::move(given)) {}

  singer::Buffer lines;
  std::pmr::monotonic_buffer_resource arena;
};

// Consecutive RECORDs of one stream. The schema has every field that they bring.
struct RowBlock {
  SchemaPointer schema;
  std::vector<Value> cells;
  std::shared_ptr<const Backing> backing;

  [[nodiscard]] Rows rows() const { return {cells, kFirstFieldCell + schema->fields.size()}; }
};

// A part of a key list. It comes before the State that carried it.
struct KeyPart {
  std::string id;
  std::vector<std::int64_t> spans;  // The first and last key of each.
  std::vector<Value> values;
  std::shared_ptr<const Backing> backing;
  bool last = false;
  bool bounded = false;
};

// The digests of a read that the next State reports.
struct DigestPart {
  std::string id;
  std::optional<std::uint64_t> placement;
  std::string tag;
  std::string text;  // As JSON. Empty if the table has them already.
};

struct State {
  std::optional<std::string> value;  // Byte for byte. Nothing if it is null.
  std::optional<protocol::RunHints> hints;
  std::map<std::string, std::string> bookmarks;  // Their JSON texts, if there are hints.
};

struct Activation {
  std::string stream;
  std::int64_t version = 0;
};

struct InputEnd {
  std::exception_ptr failure;  // Set if the input could not be read to its end.
};

struct Message {
  std::variant<SchemaPointer, RowBlock, KeyPart, DigestPart, State, Activation, InputEnd> content;
  std::size_t weight = 0;  // About how many bytes it keeps alive.
};

}  // namespace target
