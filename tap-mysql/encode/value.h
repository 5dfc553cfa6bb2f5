#pragma once

#include <string>
#include <string_view>

#include "tap-mysql/catalog/key_value.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/mysql/cell.h"

namespace tap {

// The GeoJSON text of a geometry as MySQL stores it: an SRID, then little-endian WKB. Throws Error
// if it is damaged.
[[nodiscard]] std::string GeoJsonOf(std::string_view stored);

enum class Fidelity {
  kExact,
  kNullForDate,    // A zero or impossible date was written as null. ImpossibleDateText has it.
  kNotCharacters,  // Bytes that are no character were replaced.
};

// Appends a value as a RECORD spells it.
Fidelity AppendValue(const Field& field, const Cell& cell, Buffer& out);

// As MySQL prints it: 0000-00-00 00:00:00.
[[nodiscard]] std::string ImpossibleDateText(const Column& column, const Clock& clock);

[[nodiscard]] KeyValue KeyValueOf(ColumnKind kind, const Cell& cell);

// Of a row's first cells. REQUIRES: none of them is NULL.
[[nodiscard]] std::vector<std::string> KeyValuesOf(const std::vector<ColumnKind>& kinds, Row row);

}  // namespace tap
