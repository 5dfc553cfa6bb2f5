#pragma once

#include <string>
#include <string_view>

#include "common/buffer.h"

namespace tap {

using singer::Buffer;

// Appends `text` as a JSON string. Returns false if it held bytes that are no character, each of
// which became U+FFFD. A surrogate pair that was stored as two characters is joined.
bool AppendString(std::string_view text, Buffer& out);

// Appends `bytes` as a JSON string of upper-case hex.
void AppendHex(std::string_view bytes, Buffer& out);

[[nodiscard]] std::string JsonString(std::string_view text);

}  // namespace tap
