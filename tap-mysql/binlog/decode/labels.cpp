#include "tap-mysql/binlog/decode/labels.h"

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
  return charset == "binary" || (!is_narrow && label.find('?') != std::string::npos);
}

}  // namespace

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
