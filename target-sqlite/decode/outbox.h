#pragma once

#include <unordered_map>
#include <vector>

#include "target-sqlite/decode/decoder.h"

namespace target {

// Collects decoded messages for the sink, and gathers rows into a block for each stream.
class Outbox {
 public:
  explicit Outbox(const MessageSink& sink) : sink_(sink) {}

  // REQUIRES: all rows between two flushes have one backing.
  void AddRow(const SchemaPointer& schema, const std::vector<Value>& row,
              const std::shared_ptr<Backing>& backing, std::size_t line_bytes);

  // No later row joins a block from before `message`.
  void Add(Message message);

  void Flush();

 private:
  const MessageSink& sink_;
  std::vector<Message> messages_;
  std::unordered_map<const StreamSchema*, std::size_t> open_blocks_;  // Positions in messages_.
  std::size_t cells_ = 0;
};

}  // namespace target
