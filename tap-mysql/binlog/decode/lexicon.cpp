#include "tap-mysql/binlog/decode/lexicon.h"

#include <algorithm>

#include "tap-mysql/binlog/decode/bytes.h"

namespace tap::binlog {
namespace {

// From a type such as enum('a','it''s').
std::vector<std::string> ParseLabels(std::string_view type) {
  std::vector<std::string> labels;
  for (std::size_t at = type.find('\''); at < type.size(); at = type.find('\'', at + 1)) {
    std::string& label = labels.emplace_back();
    for (++at; at + 1 < type.size(); ++at) {
      char c = type[at];
      if (c == '\'' && type[at + 1] != '\'') break;
      if (c == '\'') ++at;
      if (c == '\\') {
        c = type[++at];
        c = c == 'n' ? '\n' : c == 'r' ? '\r' : c == '0' ? '\0' : c;
      }
      label += c;
    }
  }
  return labels;
}

// information_schema is in three-byte UTF-8, and shows a question mark for any other character.
bool MayBeDamaged(const std::string& label, const std::string& charset) {
  const bool is_narrow =
      charset == "utf8mb3" || charset == "utf8" || charset == "latin1" || charset == "ascii";
  return charset == "binary" || (!is_narrow && label.contains('?'));
}

}  // namespace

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

Labels::Labels(const Table& table, const Column& column, Lexicon& lexicon)
    : table_(table), column_(column), lexicon_(lexicon), is_set_(column.data_type == "set") {
  for (const std::string& label : ParseLabels(column.column_type)) {
    declared_.push_back(MayBeDamaged(label, column.charset) ? std::nullopt : std::optional(label));
  }
}

bool Labels::Append(std::uint64_t value, std::string& out) {
  const std::size_t start = out.size();
  if (AppendDeclared(value, out)) return true;
  out.resize(start);
  auto found = asked_.find(value);
  if (found == asked_.end()) {
    std::optional<std::string> text = lexicon_.Label(table_, column_, value);
    if (!text) return false;
    found = asked_.emplace(value, std::move(*text)).first;
  }
  out += found->second;
  return true;
}

bool Labels::AppendDeclared(std::uint64_t value, std::string& out) const {
  const auto append = [&](std::uint64_t index) {
    if (index >= declared_.size() || !declared_[index]) return false;
    out += *declared_[index];
    return true;
  };
  if (!is_set_) return value == 0 || append(value - 1);
  // The servers differ on the comma after an empty label.
  const std::size_t start = out.size();
  for (std::uint64_t index = 0; value != 0; ++index, value >>= 1) {
    if ((value & 1) == 0) continue;
    if (out.size() > start) out += ',';
    if (!append(index) || (out.size() == start && value > 1)) return false;
  }
  return true;
}

}  // namespace tap::binlog
