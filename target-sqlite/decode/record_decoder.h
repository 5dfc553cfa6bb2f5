#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "target-sqlite/decode/json_values.h"
#include "target-sqlite/decode/messages.h"

namespace target {

// Turns one stream's records into rows.
class RecordDecoder {
 public:
  explicit RecordDecoder(SchemaPointer schema);
  RecordDecoder(RecordDecoder&&) = default;
  RecordDecoder& operator=(RecordDecoder&&) = default;

  // Replaced by a wider one whenever a record brings an undeclared field.
  [[nodiscard]] const SchemaPointer& schema() const { return schema_; }

  // Fills the fields' cells of `row`, and leaves the envelope's.
  void Decode(ondemand::object record, Backing& backing, std::vector<Value>& row);

  // Overrides cells with the texts in the `x-sync` of a RECORD's envelope.
  void ApplyExact(std::string_view hints, Backing& backing, std::vector<Value>& row) const;

  // Throws Error if a field of the key is null or absent.
  void RequireKey(const std::vector<Value>& row) const;

 private:
  struct Place {
    std::size_t position = 0;
    Kind kind = Kind::kAny;
  };
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };
  // By a field's name as the input spells it, with the closing quote, so that it is unescaped once.
  using Places = std::unordered_map<std::string, Place, TextHash, std::equal_to<>>;

  // Null for a field that the schema rules out.
  [[nodiscard]] const Places::value_type* LookUp(ondemand::field member);

  SchemaPointer schema_;
  std::unordered_map<std::string, std::size_t> positions_;
  Places places_;
  // Most taps keep one order, so the field that last came first, or after a position, is tried
  // first.
  std::vector<const Places::value_type*> guesses_;
};

}  // namespace target
