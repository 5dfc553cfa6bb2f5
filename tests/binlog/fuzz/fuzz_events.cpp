#include <cstdlib>

#include "tap-mysql/binlog/decode/log_reader.h"
#include "tap-mysql/binlog/decode/row_decoder.h"

// The input is a run of events without checksums, which would stop nearly every mutation at the
// door. Whatever it holds, the only way out is BadEvent.
namespace tap::binlog {
namespace {

class EchoLexicon : public Lexicon {
 public:
  std::vector<std::string> Characters(const std::string&, std::string_view) override {
    std::vector<std::string> page;
    for (int code = 0; code < 256; ++code) page.emplace_back(1, static_cast<char>(code));
    return page;
  }
  std::optional<std::string> Label(const Table&, const Column&, std::uint64_t) override {
    return "asked";
  }
};

std::vector<Column> ColumnsOfEveryType() {
  using enum ColumnKind;
  const std::vector<std::pair<const char*, ColumnKind>> types = {{"tinyint", kSigned},
                                                                 {"smallint", kUnsigned},
                                                                 {"mediumint", kSigned},
                                                                 {"int", kSigned},
                                                                 {"bigint", kUnsigned},
                                                                 {"year", kUnsigned},
                                                                 {"bit", kBit},
                                                                 {"decimal", kDecimal},
                                                                 {"float", kFloat},
                                                                 {"double", kDouble},
                                                                 {"date", kDate},
                                                                 {"datetime", kDateTime},
                                                                 {"timestamp", kTimestamp},
                                                                 {"time", kTime},
                                                                 {"enum", kText},
                                                                 {"set", kText},
                                                                 {"json", kText},
                                                                 {"binary", kBinary},
                                                                 {"uuid", kText},
                                                                 {"inet4", kText},
                                                                 {"inet6", kText},
                                                                 {"point", kSpatial},
                                                                 {"vector", kBinary},
                                                                 {"blob", kBinary}};
  std::vector<Column> columns;
  for (const auto& [type, kind] : types)
    columns.push_back(
        {.data_type = type, .column_type = "('a','?')", .charset = "utf8mb4", .kind = kind});
  for (const char* charset : {"latin1", "sjis", "ujis", "gb18030", "utf16"}) {
    columns.push_back({.data_type = "varchar", .charset = charset, .kind = kText});
  }
  return columns;
}

// Decodes each value as every type of column that could have been logged so.
class Decoding : public LogListener {
 public:
  Decoding() {
    for (const Column& column : ColumnsOfEveryType()) tables_.emplace_back().columns = {column};
    for (const Table& table : tables_) {
      decoders_.emplace_back(table, std::vector{table.columns.data()}, charsets_);
    }
  }

  void OnRows(const TableMap& map, std::uint64_t, const Rows& rows, Certainty) override {
    if (map.columns.empty()) return;
    Image image;
    ByteReader images(rows.images);
    for (bool before = true; !images.empty(); before = !before) {
      CutImage(map, before ? rows.before_columns : rows.after_columns, images, image);
      for (std::size_t i = 0; i < image.size(); ++i) Decode({"", "", {map.columns[i]}}, {image[i]});
    }
  }

 private:
  void Decode(const TableMap& map, const Image& image) {
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      try {
        if (Describes(map, tables_[i])) static_cast<void>(decoders_[i].Decode(map, image));
      } catch (const BadEvent&) {
        continue;  // It may be a value of another type.
      }
    }
  }

  EchoLexicon lexicon_;
  Charsets charsets_{lexicon_};
  std::vector<Table> tables_;
  std::vector<RowDecoder> decoders_;
};

}  // namespace
}  // namespace tap::binlog

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tap::binlog;
  static Decoding decoding;
  LogReader reader({}, decoding);
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  try {
    while (rest.size() >= kHeaderBytes) {
      // A copy of the exact size, so that a read past an event's end is noticed.
      const std::string_view event = rest.substr(0, DeclaredSize(rest));
      const std::vector<char> copy(event.begin(), event.end());
      reader.Read({copy.data(), copy.size()});
      rest.remove_prefix(event.size());
    }
  } catch (const BadEvent&) {
    return 0;
  }
  return 0;
}
