#pragma once

#include <map>
#include <string>
#include <vector>

#include "target-sqlite/decode/json_values.h"
#include "target-sqlite/decode/messages.h"

namespace target {

// The kinds of each read's key fields, by the read's id.
using KeyKinds = std::map<std::string, std::vector<Kind>, std::less<>>;

// `value` is the text of a STATE's value. Throws Error for hints of a later version.
[[nodiscard]] State DecodeState(std::string_view value);

// In both, `hints` is the `x-sync` of a STATE's envelope.
[[nodiscard]] std::vector<DigestPart> DecodeDigestParts(ondemand::object hints);
[[nodiscard]] std::vector<KeyPart> DecodeKeyParts(ondemand::object hints, const KeyKinds& kinds,
                                                  const std::shared_ptr<Backing>& backing);

}  // namespace target
