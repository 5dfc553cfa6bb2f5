#include "tap-mysql/binlog/decode/charset.h"

#include <algorithm>

#include "tap-mysql/binlog/decode/bytes.h"

namespace tap::binlog {

Charset::Charset(std::string name, Lexicon& lexicon) : name_(std::move(name)), lexicon_(lexicon) {
  using enum Scheme;
  static const std::map<std::string_view, Scheme> kSchemes = {
      {"", kUtf8},           {"binary", kUtf8},   {"utf8", kUtf8},      {"utf8mb3", kUtf8},
      {"utf8mb4", kUtf8},    {"big5", kDouble},   {"euckr", kDouble},   {"gb2312", kDouble},
      {"gbk", kDouble},      {"sjis", kShiftJis}, {"cp932", kShiftJis}, {"ujis", kEuc},
      {"eucjpms", kEuc},     {"ucs2", kUcs2},     {"utf16", kUtf16},    {"utf16le", kUtf16},
      {"gb18030", kGb18030}, {"utf32", kUtf32}};
  if (const auto found = kSchemes.find(name_); found != kSchemes.end()) scheme_ = found->second;
  high_byte_ = name_ == "utf16le" ? 1 : 0;
  if (scheme_ == kUtf8 || scheme_ >= kUcs2) return;
  const std::vector<std::string>& page = PageOf("");
  extends_ascii_ = true;
  for (std::size_t code = 0; code < 0x80; ++code) {
    extends_ascii_ = extends_ascii_ && page[code] == std::string(1, static_cast<char>(code));
  }
}

std::string_view Charset::ToUtf8(std::string_view text, std::string& room) {
  if (scheme_ == Scheme::kUtf8) return text;
  const auto is_ascii = [](char c) { return (c & 0x80) == 0; };
  if (extends_ascii_ && std::ranges::all_of(text, is_ascii)) return text;
  room.clear();
  while (!text.empty()) {
    if (extends_ascii_ && is_ascii(text[0])) {
      room += text[0];
      text.remove_prefix(1);
      continue;
    }
    const std::string_view code = text.substr(0, CharacterBytes(text));
    const std::string& character =
        PageOf(code.substr(0, code.size() - 1))[static_cast<unsigned char>(code.back())];
    room += character.empty() ? std::string_view("?") : character;
    text.remove_prefix(code.size());
  }
  return room;
}

std::size_t Charset::CharacterBytes(std::string_view text) const {
  const auto at = [text](std::size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  const int lead = at(0);
  switch (scheme_) {
    case Scheme::kDouble:
      return lead > 0x80 ? 2 : 1;
    case Scheme::kShiftJis:
      return (lead > 0x80 && lead < 0xA0) || lead >= 0xE0 ? 2 : 1;
    case Scheme::kEuc:
      return lead == 0x8F ? 3 : lead > 0x80 ? 2 : 1;
    case Scheme::kGb18030:
      return lead <= 0x80 ? 1 : at(1) >= '0' && at(1) <= '9' ? 4 : 2;
    case Scheme::kUcs2:
      return 2;
    case Scheme::kUtf16:
      return (at(high_byte_) & 0xFC) == 0xD8 ? 4 : 2;
    case Scheme::kUtf32:
      return 4;
    default:
      return 1;
  }
}

const std::vector<std::string>& Charset::PageOf(std::string_view prefix) {
  std::vector<std::string>& page = pages_[BigEndian(prefix) << 8 | prefix.size()];
  if (page.empty()) page = lexicon_.Characters(name_, prefix);
  return page;
}

}  // namespace tap::binlog
