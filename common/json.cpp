#include "common/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "common/errors.h"
#include "common/text.h"

namespace singer {
namespace {

// Copying and printing a document recurse, so its depth is bounded.
constexpr int kMaxDocumentDepth = 200;

}  // namespace

template <typename Document>
Document ParseJson(std::string_view text, std::string_view origin, Repeats repeats) {
  if (HasUtf16Bom(text)) {
    throw SettingsError(fmt::format("{} is UTF-16. Save it as UTF-8.", origin));
  }
  if (Trim(text).empty()) {
    throw SettingsError(fmt::format("{} is empty. It must hold JSON.", origin));
  }
  std::vector<std::set<std::string>> names;  // Of the open object at each depth.
  const auto check = [&](int depth, Json::parse_event_t event, const Json& name) {
    if (depth > kMaxDocumentDepth) {
      throw SettingsError(
          fmt::format("{} is nested more than {} levels deep.", origin, kMaxDocumentDepth));
    }
    if (repeats == Repeats::kLastCounts) return false;
    if (event == Json::parse_event_t::object_start) {
      names.resize(static_cast<std::size_t>(depth));
      names.emplace_back();
    }
    if (event == Json::parse_event_t::key &&
        !names.at(static_cast<std::size_t>(depth - 1)).insert(TextOf(name)).second) {
      throw SettingsError(fmt::format("{} has \"{}\" twice. Join the two.", origin, TextOf(name)));
    }
    return false;
  };
  try {
    // Building a document under a callback takes quadratic time, so the check keeps nothing.
    std::ignore = Json::parse(text, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    return Document::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte > 0 ? error.byte - 1 : 0);
    throw SettingsError(fmt::format(
        "{} is not valid JSON at line {}, column {}. Look there for a stray or missing comma, "
        "quote or bracket, or for text that is not UTF-8.",
        origin, std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n')));
  } catch (const Json::out_of_range&) {
    throw SettingsError(fmt::format("{} holds a number that is too large. Quote it.", origin));
  }
}

template Json ParseJson<Json>(std::string_view, std::string_view, Repeats);
template nlohmann::json ParseJson<nlohmann::json>(std::string_view, std::string_view, Repeats);

std::string Dump(const Json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

const Json& Member(const Json& object, std::string_view name) {
  static const Json kNull;
  const auto found = object.find(name);
  return found == object.end() ? kNull : *found;
}

std::string TextOf(const Json& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : Dump(value);
}

std::vector<std::string> TextsOf(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& item : list) texts.push_back(TextOf(item));
  return texts;
}

}  // namespace singer
