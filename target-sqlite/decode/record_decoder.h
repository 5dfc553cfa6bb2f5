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

  // Replaced by a wider one whenever a record brings an undeclared field.
  [[nodiscard]] const SchemaPointer& schema() const { return schema_; }

  // Fills the fields' cells of `row`, and leaves the envelope's.
  void Decode(ondemand::object record, Backing& backing, std::vector<Value>& row);

  // Overrides cells with the texts in the `x-sync` of a RECORD's envelope.
  void ApplyExact(std::string_view hints, Backing& backing, std::vector<Value>& row) const;

  // Throws Error if a field of the key is null or absent.
  void RequireKey(const std::vector<Value>& row) const;

 private:
  // Records keep their fields in one order, so the field that last followed another is tried
  // before its name is unescaped and looked up.
  struct Guess {
    std::string spelling;  // As in the input, with the closing quote. Empty if there is no guess.
    std::size_t position = 0;
    Kind kind = Kind::kAny;
  };

  // `start` is where the name is spelled. Nothing for a field that the schema rules out.
  [[nodiscard]] std::optional<Guess> LookUp(const char* start, const std::string& name);

  SchemaPointer schema_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<Guess> guesses_;  // For the first field, then for the one after each position.
};

}  // namespace target
