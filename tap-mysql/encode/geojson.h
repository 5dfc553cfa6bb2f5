#pragma once

#include <string>
#include <string_view>

namespace tap {

// The GeoJSON text of a geometry as MySQL stores it: an SRID, then little-endian WKB. Throws Error
// if it is damaged.
[[nodiscard]] std::string GeoJsonOf(std::string_view stored);

}  // namespace tap
