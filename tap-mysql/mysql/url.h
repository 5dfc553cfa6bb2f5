#pragma once

#include <string_view>

#include "common/json_fwd.h"

namespace tap {

// The parts of a mysql:// URL under the names of the settings that they stand for. Throws
// SettingsError, which never quotes the URL.
[[nodiscard]] singer::Json ParseUrl(std::string_view url);

}  // namespace tap
