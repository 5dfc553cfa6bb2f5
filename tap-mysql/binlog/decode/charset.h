#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tap-mysql/binlog/decode/lexicon.h"

namespace tap::binlog {

// Turns text into UTF-8 by the server's own mapping, which it learns as characters turn up. Other
// converters disagree with the server about many.
class Charset {
 public:
  Charset(std::string name, Lexicon& lexicon);

  // The result is `text` itself, or lies in `room`.
  [[nodiscard]] std::string_view ToUtf8(std::string_view text, std::string& room);

 private:
  enum class Scheme { kUtf8, kSingle, kDouble, kShiftJis, kEuc, kGb18030, kUcs2, kUtf16, kUtf32 };

  [[nodiscard]] std::size_t CharacterBytes(std::string_view text) const;
  [[nodiscard]] const std::vector<std::string>& PageOf(std::string_view prefix);

  std::string name_;
  Lexicon& lexicon_;
  Scheme scheme_ = Scheme::kSingle;
  bool extends_ascii_ = false;
  std::size_t high_byte_ = 0;  // Of a UTF-16 unit.
  std::unordered_map<std::uint64_t, std::vector<std::string>> pages_;
};

class Charsets {
 public:
  explicit Charsets(Lexicon& lexicon) : lexicon_(lexicon) {}

  [[nodiscard]] Charset& Named(const std::string& name) {
    return charsets_.try_emplace(name, name, lexicon_).first->second;
  }
  [[nodiscard]] Lexicon& lexicon() const { return lexicon_; }

 private:
  Lexicon& lexicon_;
  std::map<std::string, Charset> charsets_;
};

}  // namespace tap::binlog
