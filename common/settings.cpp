#include "common/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "common/errors.h"
#include "common/io.h"
#include "common/json.h"
#include "common/log.h"
#include "common/text.h"
#include "common/time.h"

namespace singer {
namespace {

bool Lists(const Json& list, std::string_view word) {
  return std::ranges::any_of(list, [&](const Json& item) { return TextOf(item) == word; });
}

// Names and choices are the same in any letter case, and with - for _.
std::string Fold(std::string_view word) { return ReplaceAll(Lower(Trim(word)), "-", "_"); }

// What other programs' settings hold while they do nothing.
bool IsUnused(const Json& value) {
  if (value.is_object() && Member(value, "enable") == false) return true;
  return value.empty() || TextOf(value).empty() || ParseBoolean(TextOf(value)) == false;
}

// Brings the settings as written to the form that the schema declares.
class Normalizer {
 public:
  explicit Normalizer(const Json& root) : root_(root) {}

  [[nodiscard]] Json Object(const Json& declared, const Json& given,
                            const std::string& path) const {
    const Json& properties = Member(declared, "properties");
    Json result = Json::object();
    for (const auto& [name, value] : given.items()) {
      if (value.is_null()) continue;
      if (declared.contains("additionalProperties")) {
        result[name] = Value(EntryDeclaration(declared), value, path + name);
      } else if (const std::string known = CanonicalName(properties, name); !known.empty()) {
        Json normal = Value(properties[known], value, path + known);
        if (!normal.is_null()) result[known] = std::move(normal);
      } else {
        RejectUnknown(properties, name, value, path);
      }
    }
    return result;
  }

 private:
  [[nodiscard]] Json EntryDeclaration(const Json& declared) const {
    Json entry = declared["additionalProperties"];
    if (Member(declared, "x-inherits") != true) return entry;
    for (const auto& [name, setting] : root_["properties"].items()) {
      if (Member(setting, "x-each") == true) entry["properties"][name] = setting;
    }
    return entry;
  }

  static std::string CanonicalName(const Json& properties, const std::string& name) {
    const std::string folded = Fold(name);
    for (const auto& [known, setting] : properties.items()) {
      if (known == folded || Lists(Member(setting, "x-aliases"), folded)) return known;
    }
    return {};
  }

  void RejectUnknown(const Json& properties, const std::string& name, const Json& value,
                     const std::string& path) const {
    // Meltano passes its own extras with a leading underscore.
    if (path.empty() && (name.starts_with('_') || name.starts_with('$') ||
                         Lists(Member(root_, "x-ignored"), Fold(name)))) {
      return;
    }
    std::vector<std::string> names;
    for (const auto& property : properties.items()) names.push_back(property.key());
    const std::string suggestion = DidYouMean(name, names);
    for (const auto& [pattern, advice] : Member(root_, "x-refused").items()) {
      const bool meant =
          pattern == Fold(name) || (suggestion.empty() && MatchesGlob(pattern, Fold(name)));
      if (!meant || !path.empty()) continue;
      if (IsUnused(value)) return;
      throw SettingsError(fmt::format("The setting {} is not supported. {}", name, TextOf(advice)));
    }
    if (!suggestion.empty()) {
      throw SettingsError(fmt::format("There is no setting {}{}.{}", path, name, suggestion));
    }
    if (!path.empty()) {
      throw SettingsError(
          fmt::format("There is no setting {}{}. Use one of: {}.", path, name, Join(names, ", ")));
    }
    for (const auto& [parent, setting] : properties.items()) {
      if (Member(Member(setting, "additionalProperties"), "properties").contains(Fold(name))) {
        throw SettingsError(
            fmt::format("The setting {} belongs in an entry of \"{}\".", name, parent));
      }
    }
    LogWarning("Ignoring the unknown setting {}.", name);
  }

  // Null for a value that was left blank.
  [[nodiscard]] Json Value(const Json& declared, const Json& given, const std::string& path) const {
    const Json& types = declared["type"];
    if (Lists(types, "object")) return Nested(declared, given, path);
    if (Lists(types, "array")) return List(declared, given, path);
    if (given.is_structured()) Reject(path, "a single value");
    std::string text = TextOf(given);
    if (Member(declared, "writeOnly") == true) return text;
    if (Trim(text).empty()) return nullptr;
    if (declared.contains("enum")) return Choice(declared["enum"], text, path);
    if (Member(declared, "format") == "duration") return Period(declared, text, path);
    if (Lists(types, "string")) return text;
    if (Lists(types, "integer")) return Integer(declared, text, path);
    const std::optional<bool> truth = ParseBoolean(text);
    if (!truth) Reject(path, "true or false");
    return *truth;
  }

  [[nodiscard]] Json Nested(const Json& declared, const Json& given,
                            const std::string& path) const {
    const Json object = given.is_string() ? ParseJson(TextOf(given), "The setting " + path) : given;
    if (!object.is_object()) Reject(path, "a JSON object");
    return Object(declared, object, path + ".");
  }

  // One text stands for a list of one, or of its comma-separated parts if "x-commas" is set.
  [[nodiscard]] Json List(const Json& declared, const Json& given, const std::string& path) const {
    Json items = given;
    if (!given.is_structured()) {
      const std::string text(Trim(TextOf(given)));
      if (text.empty()) return nullptr;
      items = Json::parse(text, nullptr, /*allow_exceptions=*/false);
      if (!items.is_array()) {
        items = Json::array();
        for (const std::string& part :
             Member(declared, "x-commas") == true ? Split(text, ',') : std::vector{text}) {
          items.push_back(Trim(part));
        }
      }
    }
    if (!items.is_array()) Reject(path, "a list");
    Json result = Json::array();
    for (const Json& item : items) {
      Json normal = Value(declared["items"], item, path);
      if (!normal.is_null()) result.push_back(std::move(normal));
    }
    return result;
  }

  static Json Choice(const Json& choices, const std::string& text, const std::string& path) {
    std::vector<std::string> names;
    for (const Json& choice : choices) {
      if (Fold(TextOf(choice)) == ReplaceAll(Fold(text), " ", "_")) return choice;
      names.push_back(TextOf(choice));
    }
    throw SettingsError(fmt::format("The setting {} must be one of: {}.{}", path, Join(names, ", "),
                                    DidYouMean(text, names)));
  }

  static Json Period(const Json& declared, std::string text, const std::string& path) {
    if (!ParseDuration(text)) text += Trim(text) == "0" ? "s" : TextOf(Member(declared, "x-unit"));
    const std::optional<Duration> duration = ParseDuration(text);
    if (!duration || *duration < Duration::zero()) {
      Reject(path, R"(a duration in s, min, h, day or week, such as "5 min" or "30 days")");
    }
    return text;
  }

  static Json Integer(const Json& declared, std::string_view text, const std::string& path) {
    text = Trim(text);
    if (text.ends_with(".0")) text.remove_suffix(2);
    const std::optional<std::int64_t> number = ParseInteger(text);
    const std::int64_t least = declared.value("minimum", std::int64_t{0});
    const std::int64_t most = declared.value("maximum", std::int64_t{INT64_MAX});
    if (!number || *number < least || *number > most) {
      Reject(path, most == INT64_MAX ? fmt::format("a whole number, at least {}", least)
                                     : fmt::format("a whole number from {} to {}", least, most));
    }
    return *number;
  }

  // The value is not quoted: it may be a secret in the wrong place.
  [[noreturn]] static void Reject(const std::string& path, std::string_view expected) {
    throw SettingsError(fmt::format("The setting {} must be {}.", path, expected));
  }

  const Json& root_;
};

Json ReadConfig(const std::string& path) {
  const std::string origin = "The config file " + path;
  Json config = ParseJson(ReadFile(path, "config"), origin, Repeats::kRefused);
  if (!config.is_object()) throw SettingsError(origin + " must hold a JSON object.");
  return config;
}

// Meltano has put the variables into its config file already, and exports objects in a flat form.
Json FromEnvironment(const Json& schema, std::string_view prefix, const Json& from_files) {
  Json given = Json::object();
  const auto take = [&](const std::string& name) {
    const char* value = std::getenv((std::string(prefix) + Upper(name)).c_str());
    if (value != nullptr && *value != '\0') given[name] = value;
  };
  for (const auto& [name, setting] : schema["properties"].items()) {
    if (IsRunByMeltano() && from_files.contains(name)) continue;
    for (const Json& alias : Member(setting, "x-aliases")) take(TextOf(alias));
    take(name);
  }
  for (const auto& refused : Member(schema, "x-refused").items()) take(refused.key());
  return given;
}

}  // namespace

Json MergeSettings(const Json& schema, const std::vector<std::string>& files,
                   std::string_view prefix, const Json& flags) {
  const Normalizer normalizer(schema);
  Json settings = Json::object();

  for (const std::string& file : files) {
    if (file == "ENV") continue;  // The environment is always read.
    settings.update(normalizer.Object(schema, ReadConfig(file), ""), /*merge_objects=*/true);
  }
  settings.update(normalizer.Object(schema, FromEnvironment(schema, prefix, settings), ""),
                  /*merge_objects=*/true);
  settings.update(normalizer.Object(schema, flags, ""));
  for (const auto& [name, setting] : schema["properties"].items()) {
    if (setting.contains("default") && !settings.contains(name)) {
      settings[name] = setting["default"];
    }
  }
  return settings;
}

bool IsRunByMeltano() { return std::getenv("MELTANO_PROJECT_ROOT") != nullptr; }

std::string EnvironmentPrefix(std::string_view program) {
  return Upper(ReplaceAll(program, "-", "_")) + "_";
}

}  // namespace singer
