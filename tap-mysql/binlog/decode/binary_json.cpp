#include "tap-mysql/binlog/decode/binary_json.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "tap-mysql/binlog/decode/bytes.h"
#include "tap-mysql/binlog/decode/scalars.h"

namespace tap::binlog {
namespace {

enum class JsonType : std::uint8_t {
  kSmallObject,
  kLargeObject,
  kSmallArray,
  kLargeArray,
  kLiteral,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kDouble,
  kString,
  kOpaque = 15,
};

constexpr const char* kBadJson = "a row holds a malformed JSON value";
constexpr int kDeepestJson = 200;  // MySQL allows 100.
// Offsets that lead to the same bytes twice could otherwise make the text grow without end.
constexpr std::size_t kMostTextPerByte = 10;

// Its length comes first, seven bits a byte.
std::string_view TakeCounted(ByteReader& reader) {
  std::uint64_t size = 0;
  for (int shift = 0;; shift += 7) {
    Require(shift < 35, kBadJson);
    const std::uint8_t byte = reader.Byte();
    size |= static_cast<std::uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return reader.Take(size);
  }
}

std::string_view BytesFrom(std::string_view bytes, std::uint64_t offset) {
  Require(offset <= bytes.size(), kBadJson);
  return bytes.substr(offset);
}

class JsonPrinter {
 public:
  JsonPrinter(std::size_t stored_bytes, std::string& out)
      : out_(out), most_bytes_(out.size() + stored_bytes * kMostTextPerByte) {}

  void Value(JsonType type, std::string_view bytes, int depth) {
    using enum JsonType;
    Require(depth <= kDeepestJson && out_.size() <= most_bytes_, kBadJson);
    ByteReader reader(bytes);
    if (type <= kLargeArray) {
      Container(type, bytes, depth);
    } else if (type == kLiteral) {
      const std::uint8_t literal = reader.Byte();
      Require(literal <= 2, kBadJson);
      out_ += literal == 0 ? "null" : literal == 1 ? "true" : "false";
    } else if (type == kInt16 || type == kInt32 || type == kInt64) {
      Print("{}", SignedLittleEndian(reader.Take(type == kInt16 ? 2 : type == kInt32 ? 4 : 8)));
    } else if (type <= kUint64) {
      Print("{}", reader.Number(type == kUint16 ? 2 : type == kUint32 ? 4 : 8));
    } else if (type == kDouble) {
      Double(DecodeReal(reader.Take(8)));
    } else if (type == kString) {
      String(TakeCounted(reader));
    } else {
      Require(type == kOpaque, kBadJson);
      const std::uint8_t column_type = reader.Byte();
      Opaque(column_type, TakeCounted(reader));
    }
  }

 private:
  template <typename... Args>
  void Print(fmt::format_string<Args...> format, Args&&... args) {
    out_ += fmt::format(format, std::forward<Args>(args)...);
  }

  void Container(JsonType type, std::string_view bytes, int depth) {
    using enum JsonType;
    const bool object = type <= kLargeObject;
    const std::size_t word = type == kLargeObject || type == kLargeArray ? 4 : 2;
    ByteReader entries(bytes);
    const std::uint64_t count = entries.Number(word);
    entries.Take(word);
    ByteReader keys(entries.Take(object ? count * (word + 2) : 0));
    out_ += object ? '{' : '[';
    for (std::uint64_t i = 0; i < count; ++i) {
      if (i > 0) out_ += ", ";
      if (object) {
        ByteReader key(BytesFrom(bytes, keys.Number(word)));
        String(key.Take(keys.Number(2)));
        out_ += ": ";
      }
      const auto member = static_cast<JsonType>(entries.Byte());
      const std::string_view slot = entries.Take(word);
      const bool inlined = member >= kLiteral && member <= (word == 4 ? kUint32 : kUint16);
      Value(member, inlined ? slot : BytesFrom(bytes, LittleEndian(slot)), depth + 1);
    }
    out_ += object ? '}' : ']';
  }

  void String(std::string_view text) {
    constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view kLetters = "\"\\bfnrt";
    out_ += '"';
    for (const char c : text) {
      if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
        out_ += c;
      } else if (const std::size_t at = kEscaped.find(c); at != std::string_view::npos) {
        out_.append({'\\', kLetters[at]});
      } else {
        Print("\\u{:04x}", static_cast<int>(c));
      }
    }
    out_ += '"';
  }

  void Double(double number) {
    std::array<char, 64> room{};
    const auto written = [&](std::chars_format format) {
      return std::string_view(room.begin(),
                              std::to_chars(room.begin(), room.end(), number, format).ptr);
    };
    const double size = std::abs(number);
    if (size == 0 || (size >= 1e-15 && size < 1e15) || (size > 1 && size != std::floor(size))) {
      const std::string_view plain = written(std::chars_format::fixed);
      out_.append(plain).append(plain.contains('.') ? "" : ".0");
      return;
    }
    // The exponent has two digits or more here, so only its plus sign differs.
    for (const char c : written(std::chars_format::scientific)) {
      if (c != '+') out_ += c;
    }
  }

  void Opaque(std::uint8_t column_type, std::string_view bytes) {
    constexpr std::uint8_t kTimestamp = 7, kDate = 10, kTime = 11, kDateTime = 12, kDecimal = 246;
    ByteReader reader(bytes);
    if (column_type == kDecimal) {
      const unsigned precision = reader.Byte();
      const unsigned scale = reader.Byte();
      AppendDecimal(reader.Take(DecimalBytes(precision, scale)), precision, scale, out_);
      return;
    }
    out_ += '"';
    if (column_type == kTimestamp || (column_type >= kDate && column_type <= kDateTime)) {
      const std::uint64_t stored = reader.Number(8);
      const bool negative = stored >> 63 != 0;
      const std::uint64_t packed = negative ? 0 - stored : stored;
      const Clock clock =
          (column_type == kTime ? UnpackTime : UnpackDateTime)(packed >> 24, packed & 0xFFFFFF);
      if (column_type != kTime) Print("{:04}-{:02}-{:02}", clock.year, clock.month, clock.day);
      if (column_type != kDate) {
        out_ += column_type != kTime ? " " : negative ? "-" : "";
        Print("{:02}:{:02}:{:02}.{:06}", clock.hour, clock.minute, clock.second, clock.microsecond);
      }
    } else {
      Print("base64:type{}:", column_type);
      Base64(bytes);
    }
    out_ += '"';
  }

  void Base64(std::string_view bytes) {
    constexpr std::string_view kAlphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    constexpr std::size_t kBytesPerLine = 57;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
      if (at > 0 && at % kBytesPerLine == 0) out_ += "\\n";
      const std::string_view group = bytes.substr(at, 3);
      const std::uint64_t bits = BigEndian(group) << (8 * (3 - group.size()));
      for (std::size_t i = 0; i < 4; ++i) {
        out_ += i <= group.size() ? kAlphabet[bits >> (18 - 6 * i) & 63] : '=';
      }
    }
  }

  std::string& out_;
  std::size_t most_bytes_;
};

}  // namespace

void AppendJsonText(std::string_view bytes, std::string& out) {
  if (bytes.empty()) {
    out += "null";
    return;
  }
  JsonPrinter(bytes.size(), out).Value(static_cast<JsonType>(bytes[0]), bytes.substr(1), 0);
}

}  // namespace tap::binlog
