#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace target {

// One value as SQLite will store it. Text and blobs are views of memory that something else owns.
struct Value {
  // kDigits is the text of a number that neither an INTEGER nor a REAL holds.
  enum class Type : std::uint8_t { kNull, kInteger, kReal, kText, kBlob, kDigits };

  static Value Integer(std::int64_t number) { return {Type::kInteger, 0, {.integer = number}}; }
  static Value Real(double number) { return {Type::kReal, 0, {.real = number}}; }
  static Value Text(std::string_view text) { return View(Type::kText, text); }
  static Value Blob(std::string_view bytes) { return View(Type::kBlob, bytes); }
  static Value View(Type type, std::string_view bytes) {
    return {type, static_cast<std::uint32_t>(bytes.size()), {.data = bytes.data()}};
  }

  [[nodiscard]] bool is_null() const { return type == Type::kNull; }
  [[nodiscard]] std::string_view bytes() const { return {data, size}; }

  Type type = Type::kNull;
  std::uint32_t size = 0;
  union {
    std::int64_t integer = 0;
    double real;
    const char* data;
  };
};

// A view of rows of equal width, laid end to end.
struct Rows {
  std::span<const Value> cells;
  std::size_t width = 1;

  [[nodiscard]] std::size_t size() const { return cells.size() / width; }
  [[nodiscard]] const Value& At(std::size_t row, std::size_t cell) const {
    return cells[row * width + cell];
  }
  [[nodiscard]] Rows Slice(std::size_t first, std::size_t count) const {
    return {cells.subspan(first * width, count * width), width};
  }
};

}  // namespace target
