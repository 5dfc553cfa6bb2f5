#include "target-sqlite/decode/outbox.h"

#include <utility>

namespace target {
namespace {

// Short records of a wide stream take far more room as rows than as text.
constexpr std::size_t kMaxCellsHeld = 1 << 16;

}  // namespace

void Outbox::AddRow(const SchemaPointer& schema, const std::vector<Value>& row,
                    const std::shared_ptr<Backing>& backing, std::size_t line_bytes) {
  const auto [open, added] = open_blocks_.try_emplace(schema.get(), messages_.size());
  if (added) messages_.push_back({RowBlock{schema, {}, backing}});
  Message& message = messages_[open->second];
  std::vector<Value>& cells = std::get<RowBlock>(message.content).cells;
  if (added && messages_.size() == 1) {  // Most often this stream fills the whole buffer.
    const std::size_t rows = backing->lines.view().size() / line_bytes + 1;
    cells.reserve(std::min(kMaxCellsHeld, (rows + rows / 4) * row.size()));
  }
  cells.append_range(row);
  message.weight += line_bytes + row.size() * sizeof(Value);
  cells_ += row.size();
  if (cells_ >= kMaxCellsHeld) Flush();
}

void Outbox::Add(Message message) {
  open_blocks_.clear();
  messages_.push_back(std::move(message));
}

void Outbox::Flush() {
  open_blocks_.clear();
  cells_ = 0;
  for (Message& message : std::exchange(messages_, {})) sink_(std::move(message));
}

}  // namespace target
