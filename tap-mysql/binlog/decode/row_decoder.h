#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tap-mysql/binlog/decode/lexicon.h"
#include "tap-mysql/binlog/decode/table_map.h"
#include "tap-mysql/catalog/table.h"

namespace tap::binlog {

inline constexpr const char* kColumnsMissing =
    "a change was logged without all its columns (binlog_row_image)";

// Whether the logged columns are the table's, in order and type.
[[nodiscard]] bool Describes(const TableMap& map, const Table& table);

// Turns row images into the cells that a SELECT gives. The arguments must outlive it.
class RowDecoder {
 public:
  // `wanted` are columns of `table`, in the order of the cells.
  RowDecoder(const Table& table, const std::vector<const Column*>& wanted, Charsets& charsets);

  // Returns null, or why the image does not tell the row. Throws BadEvent.
  // REQUIRES: the map describes the table, and the image was cut by it.
  [[nodiscard]] const char* Decode(const TableMap& map, const Image& image);

  // Valid as long as the image's bytes, and until the next Decode.
  [[nodiscard]] Row row() const { return cells_; }

 private:
  struct Slot {
    const Column* column = nullptr;
    std::size_t position = 0;
    Charset* charset = nullptr;
    void (*print)(std::string_view, std::string&) = nullptr;  // For text that is stored as bytes.
    std::optional<Labels> labels;
    std::string unpacked;
    std::string text;
  };

  [[nodiscard]] static bool Fill(const LoggedColumn& logged, std::string_view bytes, Slot& slot,
                                 Cell& cell);
  [[nodiscard]] static std::string_view StringOf(const LoggedColumn& logged, std::string_view bytes,
                                                 Slot& slot);

  std::vector<Slot> slots_;
  std::vector<Cell> cells_;
};

}  // namespace tap::binlog
