#include "target-sqlite/schema/meltano.h"

#include <filesystem>

#include "common/text.h"
#include "target-sqlite/sqlite/database.h"

namespace target {
namespace {

constexpr std::size_t kShortenFrom = 63;

bool IsCapital(char c) { return c >= 'A' && c <= 'Z'; }
bool IsSmall(char c) { return c >= 'a' && c <= 'z'; }
bool IsSmallOrDigit(char c) { return IsSmall(c) || (c >= '0' && c <= '9'); }
bool IsWordCharacter(char c) { return IsCapital(c) || IsSmallOrDigit(c) || c == '_'; }

// Whether a word of a camel-case name ends with `before`, given the text that follows.
bool EndsWord(char before, std::string_view after) {
  if (after.empty() || !IsCapital(after[0])) return false;
  return IsSmallOrDigit(before) || (IsCapital(before) && after.size() > 1 && IsSmall(after[1]));
}

std::string SnakeCase(std::string_view name) {
  std::string result;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (IsWordCharacter(name[i])) {
      result += name[i];
      if (EndsWord(name[i], name.substr(i + 1))) result += '_';
    } else if (i == 0 || IsWordCharacter(name[i - 1])) {
      result += '_';
    }
  }
  return singer::Lower(result);
}

// An underscore that stands where camel case would put one is doubled.
std::string ColumnPart(std::string_view name) {
  std::string marked;
  for (std::size_t i = 0; i < name.size(); ++i) {
    marked += name[i];
    if (name[i] == '_' && i > 0 && EndsWord(name[i - 1], name.substr(i + 1))) marked += '_';
  }
  return SnakeCase(marked);
}

std::string Initials(std::string_view part) {
  std::string initials;
  for (std::size_t i = 0; i < part.size(); ++i) {
    const bool separator = part[i] == '_' && i > 0 && i + 1 < part.size();
    if (separator) ++i;
    if (i == 0 || separator || !IsSmall(part[i])) initials += part[i];
  }
  return initials.size() > 1 ? initials : std::string(part.substr(0, 3));
}

}  // namespace

std::string MeltanoTableName(std::string_view stream) { return SnakeCase(stream); }

std::string MeltanoColumnName(const std::vector<std::string>& path) {
  std::vector<std::string> parts;
  parts.reserve(path.size());
  for (const std::string& name : path) parts.push_back(ColumnPart(name));
  for (std::string& part : parts) {
    if (singer::Join(parts, "__").size() >= kShortenFrom) part = Initials(part);
  }
  return singer::Join(parts, "__");
}

std::string FileToContinue(const Settings& settings) {
  const std::string theirs = std::filesystem::path(settings.database).replace_extension(".db");
  if (std::filesystem::exists(settings.database) || !std::filesystem::exists(theirs)) {
    return settings.database;
  }
  Database db(theirs, Access::kRead, settings.busy_timeout);
  const auto made_there = db.Prepare(
                                "SELECT 1 FROM sqlite_master t, pragma_table_info(t.name) c "
                                "WHERE t.type = 'table' AND c.name = ?")
                              .Integer({settings.timestamp_column});
  return made_there ? theirs : settings.database;
}

}  // namespace target
