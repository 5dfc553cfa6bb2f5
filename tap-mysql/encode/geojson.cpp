#include "tap-mysql/encode/geojson.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <cstring>

#include "common/errors.h"

namespace tap {
namespace {

constexpr std::array<std::string_view, 7> kGeometryTypes = {
    "Point",           "LineString",   "Polygon",           "MultiPoint",
    "MultiLineString", "MultiPolygon", "GeometryCollection"};
constexpr std::uint32_t kPolygon = 3;
constexpr std::uint32_t kCollection = 7;
constexpr int kDeepestCollection = 100;

class WkbReader {
 public:
  explicit WkbReader(std::string_view stored) : rest_(stored) { Take<std::uint32_t>(); }

  std::string Geometry(int depth) {
    const std::uint32_t type = TakeType();
    if (depth > kDeepestCollection) Reject();
    const std::string body = type == kCollection ? List([&] { return Geometry(depth + 1); })
                             : type > kPolygon   ? List([&] { return Coordinates(TakeType()); })
                                                 : Coordinates(type);
    return fmt::format(R"({{"type": "{}", "{}": {}}})", kGeometryTypes[type - 1],
                       type == kCollection ? "geometries" : "coordinates", body);
  }

 private:
  // A line is a list of points, and a polygon a list of lines.
  std::string Coordinates(std::uint32_t type) {
    if (type > 1) return List([&] { return Coordinates(type - 1); });
    const auto x = Take<double>();
    return fmt::format("[{}, {}]", x, Take<double>());
  }

  template <typename Item>
  std::string List(const Item& item) {
    std::string text = "[";
    for (auto left = Take<std::uint32_t>(); left > 0; --left) {
      text += item() + (left > 1 ? ", " : "");
    }
    return text + "]";
  }

  std::uint32_t TakeType() {
    const auto byte_order = Take<std::uint8_t>();
    const auto type = Take<std::uint32_t>();
    if (byte_order != 1 || type < 1 || type > kCollection) Reject();
    return type;
  }

  template <typename Value>
  Value Take() {
    if (rest_.size() < sizeof(Value)) Reject();
    Value value;
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_.remove_prefix(sizeof value);
    return value;
  }

  [[noreturn]] static void Reject() {
    throw singer::Error(
        "A geometry cannot be written as GeoJSON. Remove \"format\": \"spatial\" from the catalog "
        "to copy its bytes.");
  }

  std::string_view rest_;
};

}  // namespace

std::string GeoJsonOf(std::string_view stored) {
  // MariaDB leaves an empty value in old rows of a new NOT NULL column.
  return stored.empty() ? "null" : WkbReader(stored).Geometry(0);
}

}  // namespace tap
