#pragma once

#include <nlohmann/json_fwd.hpp>

namespace singer {

// Keeps members in their written order. Reads a long decimal as a double, so never holds row data.
using Json = nlohmann::ordered_json;

}  // namespace singer
