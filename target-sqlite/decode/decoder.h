#pragma once

#include <functional>
#include <vector>

#include "target-sqlite/decode/line_reader.h"
#include "target-sqlite/decode/messages.h"

namespace target {

using MessageSink = std::function<void(Message)>;

// Decodes all of `source`, handing messages to `sink` before each wait for more. Between two other
// messages, the RECORDs of interleaved streams are grouped by stream. Throws Error naming the line
// at fault, after handing over all that precedes it.
void DecodeMessages(LineReader::Source source, const MessageSink& sink);

}  // namespace target
