#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "common/buffer.h"
#include "tap-mysql/mysql/cell.h"

// Cells as bytes, such that two rows give the same bytes only if they have the same values. Copies
// keep hashes of these bytes, so a change to them makes every user's tables differ once.
namespace tap {

namespace packing {

template <typename Value>
void Put(const Value& value, singer::Buffer& out) {
  char* const at = out.Reserve(sizeof value);
  std::memcpy(at, &value, sizeof value);
  out.Commit(at + sizeof value);
}

template <typename Value>
Value Take(std::string_view& packed) {
  Value value;
  std::memcpy(&value, packed.data(), sizeof value);
  packed.remove_prefix(sizeof value);
  return value;
}

// Without the padding of a Clock, whose bytes may be anything.
using ClockFields = std::array<unsigned, 8>;

}  // namespace packing

inline void PackCell(ColumnKind kind, const Cell& cell, singer::Buffer& out) {
  packing::Put(cell.null, out);
  if (cell.null) return;
  if (IsInteger(kind)) {
    packing::Put(cell.integer, out);
  } else if (kind == ColumnKind::kFloat || kind == ColumnKind::kDouble) {
    packing::Put(cell.real, out);
  } else if (IsDated(kind) || kind == ColumnKind::kTime) {
    const auto& [year, month, day, hour, minute, second, microsecond, negative] = cell.clock;
    packing::Put(
        packing::ClockFields{year, month, day, hour, minute, second, microsecond, negative}, out);
  } else {
    packing::Put(static_cast<std::uint32_t>(cell.bytes.size()), out);
    out.Append(cell.bytes);
  }
}

// Removes one cell from the front of `packed`, into which its bytes point.
inline Cell UnpackCell(ColumnKind kind, std::string_view& packed) {
  Cell cell;
  cell.null = packing::Take<bool>(packed);
  if (cell.null) return cell;
  if (IsInteger(kind)) {
    cell.integer = packing::Take<std::uint64_t>(packed);
  } else if (kind == ColumnKind::kFloat || kind == ColumnKind::kDouble) {
    cell.real = packing::Take<double>(packed);
  } else if (IsDated(kind) || kind == ColumnKind::kTime) {
    const auto [year, month, day, hour, minute, second, microsecond, negative] =
        packing::Take<packing::ClockFields>(packed);
    cell.clock = {year, month, day, hour, minute, second, microsecond, negative != 0};
  } else {
    const auto size = packing::Take<std::uint32_t>(packed);
    cell.bytes = packed.substr(0, size);
    packed.remove_prefix(size);
  }
  return cell;
}

}  // namespace tap
