#pragma once

#include <functional>
#include <vector>

#include "common/line_reader.h"
#include "target-sqlite/decode/messages.h"

namespace target {

using MessageSink = std::function<void(std::vector<Message>)>;

// Decodes all of `source`, handing messages to `sink` before each wait for more. Between two other
// messages, the RECORDs of interleaved streams are grouped by stream. Throws Error naming the line
// at fault, after handing over all that precedes it.
void DecodeMessages(singer::LineReader::Source source, const MessageSink& sink);

}  // namespace target
