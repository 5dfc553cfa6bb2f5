#include "target-sqlite/decode/record_decoder.h"

#include <fmt/core.h>

#include <cstring>

#include "common/errors.h"
#include "target-sqlite/decode/json_text.h"

namespace target {

RecordDecoder::RecordDecoder(SchemaPointer schema)
    : schema_(std::move(schema)), guesses_(schema_->fields.size() + 1) {
  for (const Field& field : schema_->fields) positions_.emplace(field.name, positions_.size());
}

// Flattened, because simdjson's iterators are slow wherever they leave the registers.
[[gnu::flatten, gnu::noinline]] void RecordDecoder::Decode(ondemand::object record,
                                                           Backing& backing,
                                                           std::vector<Value>& row) {
  row.resize(kFirstFieldCell);
  row.resize(kFirstFieldCell + schema_->fields.size());
  const char* const end = backing.lines.text().end();
  std::size_t slot = 0;
  for (auto next : record) {
    ondemand::field& member = InPlace(next);
    const std::string& spelling = guesses_[slot].spelling;
    const char* const name = member.key().raw();
    if (spelling.empty() || spelling.size() > static_cast<std::size_t>(end - name) ||
        std::memcmp(name, spelling.data(), spelling.size()) != 0) {
      std::optional<Guess> found = LookUp(name, std::string(member.unescaped_key().value()));
      if (!found) continue;
      guesses_[slot] = std::move(*found);
      row.resize(kFirstFieldCell + schema_->fields.size());
    }
    const Guess& guess = guesses_[slot];
    row[kFirstFieldCell + guess.position] = DecodeValue(member.value(), guess.kind, backing.arena);
    slot = guess.position + 1;
  }
}

[[gnu::noinline]] std::optional<RecordDecoder::Guess> RecordDecoder::LookUp(
    const char* start, const std::string& name) {
  const char* quote = start;
  while (*quote != '"') quote += *quote == '\\' ? 2 : 1;
  auto found = positions_.find(name);
  if (found == positions_.end()) {
    if (!schema_->takes_undeclared_fields && name != kDeletedAt) return std::nullopt;
    auto wider = std::make_shared<StreamSchema>(*schema_);
    found = positions_.emplace(name, wider->Add({.name = name, .declared = false})).first;
    schema_ = std::move(wider);
    guesses_.emplace_back();
  }
  return Guess{{start, quote + 1}, found->second, schema_->fields[found->second].kind};
}

void RecordDecoder::ApplyExact(std::string_view hints, Backing& backing,
                               std::vector<Value>& row) const {
  const std::string exact = MemberText(hints, "exact");
  for (const auto& [name, text] : SplitObject(exact)) {
    if (const auto found = positions_.find(name); found != positions_.end()) {
      row[kFirstFieldCell + found->second] = MemberValue(exact, name, backing.arena);
    }
  }
}

void RecordDecoder::RequireKey(const std::vector<Value>& row) const {
  for (const std::size_t position : schema_->key) {
    if (row[kFirstFieldCell + position].is_null()) {
      throw singer::Error(fmt::format(
          "The record's key field \"{}\" is null or absent. Give the stream a key that every row "
          "has",
          schema_->fields[position].name));
    }
  }
}

}  // namespace target
