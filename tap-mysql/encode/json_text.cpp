#include "tap-mysql/encode/json_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace tap {
namespace {

// The compiler turns operations on these into the processor's vector instructions.
using ByteVector = signed char __attribute__((vector_size(16)));
using WordVector = std::uint64_t __attribute__((vector_size(16)));
static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kLongestEscape = 6;
// Room is reserved for the worst case, so a long text is taken in pieces.
constexpr std::ptrdiff_t kPieceBytes = 1 << 16;

char HexDigit(unsigned nibble) { return static_cast<char>(nibble + (nibble > 9 ? 'A' - 10 : '0')); }

bool IsPlain(char c) { return static_cast<signed char>(c) >= ' ' && c != '"' && c != '\\'; }

// Copies ASCII that needs no escape, and stops at the first other byte.
void CopyPlain(const char*& in, const char* end, char*& out) {
  while (end - in >= static_cast<std::ptrdiff_t>(sizeof(ByteVector))) {
    ByteVector bytes;
    std::memcpy(&bytes, in, sizeof bytes);
    std::memcpy(out, &bytes, sizeof bytes);
    const auto stops = std::bit_cast<WordVector>((bytes < ' ') | (bytes == '"') | (bytes == '\\'));
    if ((stops[0] | stops[1]) != 0) {
      const int plain =
          stops[0] != 0 ? std::countr_zero(stops[0]) / 8 : 8 + std::countr_zero(stops[1]) / 8;
      in += plain;
      out += plain;
      return;
    }
    in += sizeof bytes;
    out += sizeof bytes;
  }
  while (in < end && IsPlain(*in)) *out++ = *in++;
}

char* WriteCodeUnit(unsigned unit, char* out) {
  *out++ = '\\';
  *out++ = 'u';
  for (int shift = 12; shift >= 0; shift -= 4) *out++ = HexDigit(unit >> shift & 15);
  return out;
}

char* WriteEscape(char c, char* out) {
  const char letter = c == '\n' ? 'n' : c == '\t' ? 't' : c == '\r' ? 'r' : c;
  if (letter < ' ') return WriteCodeUnit(static_cast<unsigned>(c), out);
  *out++ = '\\';
  *out++ = letter;
  return out;
}

struct Character {
  unsigned code = 0;
  int length = 0;  // Zero if the bytes are not UTF-8.
};

// Surrogates are let through, since MySQL stores them.
inline Character DecodeMultibyte(const char* in, const char* end) {
  static constexpr std::array<unsigned, 5> kLeastCode = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(*in);
  const int length = std::countl_one(lead);
  if (length < 2 || length > 4 || end - in < length) return {};
  unsigned code = lead & (0x7FU >> length);
  for (int i = 1; i < length; ++i) {
    if ((in[i] & 0xC0) != 0x80) return {};
    code = code << 6 | (static_cast<unsigned char>(in[i]) & 0x3FU);
  }
  if (code < kLeastCode[static_cast<std::size_t>(length)] || code > 0x10FFFF) return {};
  return {code, length};
}

bool CopyMultibyte(const char*& in, const char* end, char*& out) {
  const Character first = DecodeMultibyte(in, end);
  if (first.length > 0 && (first.code & ~0x7FFU) != 0xD800) {
    for (int i = 0; i < first.length; ++i) *out++ = *in++;
    return true;
  }
  in += std::max(first.length, 1);
  const Character second = in < end ? DecodeMultibyte(in, end) : Character();
  if ((first.code & ~0x3FFU) == 0xD800 && (second.code & ~0x3FFU) == 0xDC00) {
    in += second.length;
    out = WriteCodeUnit(second.code, WriteCodeUnit(first.code, out));
    return true;
  }
  out = WriteCodeUnit(0xFFFD, out);
  return false;
}

}  // namespace

bool AppendString(std::string_view text, Buffer& out) {
  const char* in = text.data();
  const char* const end = in + text.size();
  bool whole = true;
  do {
    const std::ptrdiff_t piece = std::min(end - in, kPieceBytes);
    const char* const piece_end = in + piece;
    char* at = out.Reserve((static_cast<std::size_t>(piece) + 3) * kLongestEscape);
    if (in == text.data()) *at++ = '"';
    while (in < piece_end) {
      if (IsPlain(*in)) {
        CopyPlain(in, piece_end, at);
      } else if (static_cast<signed char>(*in) >= 0) {
        at = WriteEscape(*in++, at);
      } else if (!CopyMultibyte(in, end, at)) {
        whole = false;
      }
    }
    if (in == end) *at++ = '"';
    out.Commit(at);
  } while (in < end);
  return whole;
}

void AppendHex(std::string_view bytes, Buffer& out) {
  char* at = out.Reserve(bytes.size() * 2 + 2);
  *at++ = '"';
  for (const char byte : bytes) {
    *at++ = HexDigit(static_cast<unsigned char>(byte) >> 4U);
    *at++ = HexDigit(static_cast<unsigned char>(byte) & 15U);
  }
  *at++ = '"';
  out.Commit(at);
}

std::string JsonString(std::string_view text) {
  Buffer buffer;
  AppendString(text, buffer);
  return std::string(buffer.view());
}

}  // namespace tap
