#include "target-sqlite/decode/record_decoder.h"

#include <fmt/core.h>

#include <algorithm>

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
  const char* const end = backing.lines.view().end();
  std::size_t slot = 0;
  for (auto next : record) {
    ondemand::field& member = InPlace(next);
    const Places::value_type* field = guesses_[slot];
    const char* const name = member.key().raw();
    if (field == nullptr || !std::string_view(name, end).starts_with(field->first)) {
      field = LookUp(member);
      if (field == nullptr) continue;
      guesses_[slot] = field;
      row.resize(kFirstFieldCell + schema_->fields.size());
    }
    const auto [position, kind] = field->second;
    row[kFirstFieldCell + position] = DecodeValue(member.value(), kind, backing.arena);
    slot = position + 1;
  }
}

[[gnu::noinline]] const RecordDecoder::Places::value_type* RecordDecoder::LookUp(
    ondemand::field member) {
  const char* const start = member.key().raw();
  const char* quote = start;
  while (*quote != '"') quote += *quote == '\\' ? 2 : 1;
  const std::string_view spelling(start, quote + 1);
  if (const auto known = places_.find(spelling); known != places_.end()) return &*known;

  const std::string name(member.unescaped_key().value());
  auto found = positions_.find(name);
  if (found == positions_.end()) {
    if (!schema_->takes_undeclared_fields && name != kDeletedAt) return nullptr;
    auto wider = std::make_shared<StreamSchema>(*schema_);
    found = positions_.emplace(name, wider->Add({.name = name, .declared = false})).first;
    schema_ = std::move(wider);
    guesses_.emplace_back();
  }
  if (places_.size() > 2 * kMaxFields) {  // One name has any number of spellings.
    places_.clear();
    std::ranges::fill(guesses_, nullptr);
  }
  return &*places_.emplace(spelling, Place{found->second, schema_->fields[found->second].kind})
               .first;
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
