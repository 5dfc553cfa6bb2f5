#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tap-mysql/mysql/cell.h"

// Values as the servers store them. Each function takes as many bytes as the table map gives the
// column, and throws BadEvent for a value that no server stores.
namespace tap::binlog {

[[nodiscard]] unsigned DecimalBytes(unsigned precision, unsigned scale);
void AppendDecimal(std::string_view bytes, unsigned precision, unsigned scale, std::string& out);

// A FLOAT or a DOUBLE.
[[nodiscard]] double DecodeReal(std::string_view bytes);

[[nodiscard]] Clock DecodeDate(std::string_view bytes);
[[nodiscard]] Clock DecodeDateTime(std::string_view bytes);
[[nodiscard]] Clock DecodeTimestamp(std::string_view bytes);
[[nodiscard]] Clock DecodeTime(std::string_view bytes);

// From the bit fields that DATETIME and TIME share with the times inside JSON.
[[nodiscard]] Clock UnpackDateTime(std::uint64_t fields, std::uint64_t microsecond);
[[nodiscard]] Clock UnpackTime(std::uint64_t fields, std::uint64_t microsecond);

// MariaDB's types, as it prints them. The log drops their trailing zero bytes.
void AppendUuid(std::string_view bytes, std::string& out);
void AppendInet4(std::string_view bytes, std::string& out);
void AppendInet6(std::string_view bytes, std::string& out);

}  // namespace tap::binlog
