#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tap-mysql/catalog/table.h"

namespace tap::binlog {

// What only the server can say about the text that a logged value stands for.
class Lexicon {
 public:
  virtual ~Lexicon() = default;

  // The UTF-8 of the 256 characters of `charset` that are `prefix` and one more byte. Empty for
  // those that are none.
  [[nodiscard]] virtual std::vector<std::string> Characters(const std::string& charset,
                                                            std::string_view prefix) = 0;

  // The text of an ENUM's index or of a SET's bits, if a row still holds that value.
  [[nodiscard]] virtual std::optional<std::string> Label(const Table& table, const Column& column,
                                                         std::uint64_t value) = 0;
};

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

// The texts of an ENUM or a SET, of which the log holds only numbers. The arguments must outlive
// it.
class Labels {
 public:
  Labels(const Table& table, const Column& column, Lexicon& lexicon);

  // False if the text cannot be known.
  [[nodiscard]] bool Append(std::uint64_t value, std::string& out);

 private:
  [[nodiscard]] bool AppendDeclared(std::uint64_t value, std::string& out) const;

  const Table& table_;
  const Column& column_;
  Lexicon& lexicon_;
  bool is_set_;
  // Nothing where information_schema may have damaged a label.
  std::vector<std::optional<std::string>> declared_;
  std::map<std::uint64_t, std::string> asked_;
};

}  // namespace tap::binlog
