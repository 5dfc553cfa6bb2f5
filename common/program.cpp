#include "common/program.h"

#include <algorithm>
#include <cxxopts.hpp>

#include "common/about.h"
#include "common/io.h"
#include "common/json.h"
#include "common/log.h"
#include "common/settings.h"
#include "common/signals.h"
#include "common/text.h"

namespace singer {
namespace {

void AddSharedFlags(std::vector<Flag>& flags) {
  flags.insert(flags.begin(),
               {"config", "c", "FILE", "A JSON file of settings, or ENV. Repeatable", ""});
  flags.insert(flags.end(),
               {{"about", "", "", "Describe the program and its settings", ""},
                {"format", "", "FORMAT",
                 "text or json; with --about: json, markdown, meltano, man or bash", ""},
                {"quiet", "q", "", "Print only problems", ""},
                {"log-format", "", "FORMAT", "text or json", ""},
                {"version", "", "", "Print the version", ""},
                {"help", "h", "", "Print this help", ""}});
}

// Quotes no value: it may be a URL with a password.
[[noreturn]] void RejectArgument(const Program& program, const std::string& argument) {
  if (!argument.starts_with('-')) {
    throw SettingsError(
        "Every value needs a flag before it, and quotes if it holds a space or *. "
        "See --help.");
  }
  const std::string typed = argument.substr(0, argument.find_first_of("= :"));
  const std::string name =
      ReplaceAll(typed.substr(std::min<std::size_t>(2, typed.size())), "-", "_");
  if (Json::parse(program.settings_schema)["properties"].contains(name)) {
    throw SettingsError(
        fmt::format("{} is a setting, not a flag. Put it in a config file, or in {}{}.", name,
                    EnvironmentPrefix(program.name), Upper(name)));
  }
  std::vector<std::string> names;
  for (const Flag& flag : program.flags) names.push_back("--" + flag.name);
  throw SettingsError(
      fmt::format("There is no flag {}.{} See --help.", typed, DidYouMean(typed, names)));
}

Arguments::Values ParseFlags(const Program& program, int argc, char** argv) {
  cxxopts::Options options(program.name);
  options.allow_unrecognised_options();
  for (const Flag& flag : program.flags) {
    const auto value = cxxopts::value<std::string>();
    if (flag.value.empty()) value->implicit_value("");
    options.add_options()(flag.letter.empty() ? flag.name : flag.letter + "," + flag.name, "",
                          value);
  }
  try {
    const cxxopts::ParseResult result = options.parse(argc, argv);
    if (!result.unmatched().empty()) RejectArgument(program, result.unmatched().front());
    Arguments::Values values;
    for (const cxxopts::KeyValue& given : result.arguments()) {
      const Flag& flag = *std::ranges::find(program.flags, given.key(), &Flag::name);
      if (flag.value.empty() != given.value().empty()) {
        throw SettingsError(
            fmt::format("--{} {}.", flag.name,
                        flag.value.empty() ? "takes no value" : "is given an empty value"));
      }
      values[given.key()].push_back(given.value());
    }
    return values;
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {  // Its type differs between releases of cxxopts.
    throw SettingsError("A flag lacks its value, or has one that it does not take. See --help.");
  }
}

// Keeps the password of a URL out of `ps`.
void HidePasswords(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    const std::size_t scheme = argument.find("://");
    if (scheme == std::string_view::npos) continue;
    const std::size_t colon = argument.find(':', scheme + 1);
    const std::size_t at = argument.rfind('@');
    if (at != std::string_view::npos && colon < at) {
      std::fill(argv[i] + colon + 1, argv[i] + at, 'x');
    }
  }
}

void ConfigureLogFrom(const Program& program, const Arguments& arguments) {
  const std::string format = Lower(arguments.Get("log-format"));
  if (!format.empty() && format != "text" && format != "json") {
    throw SettingsError("--log-format is text or json.");
  }
  ConfigureLog(program.name, format == "json" ? LogFormat::kJson : LogFormat::kText,
               arguments.Has("quiet") ? LogLevel::kWarning : LogLevel::kInfo);
}

Arguments ReadArguments(const Program& program, int argc, char** argv,
                        const OnBadFlags& on_bad_flags) {
  try {
    Arguments arguments(program, ParseFlags(program, argc, argv));
    HidePasswords(argc, argv);
    ConfigureLogFrom(program, arguments);
    return arguments;
  } catch (const SettingsError& error) {
    if (on_bad_flags) on_bad_flags({argv + 1, argv + argc}, error);
    throw;
  }
}

}  // namespace

std::vector<std::string> Arguments::All(std::string_view flag) const {
  const auto found = values_.find(flag);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::string Arguments::Get(std::string_view flag) const {
  return Has(flag) ? All(flag).back() : "";
}

bool Arguments::WantsJson() const {
  const std::string format = Lower(Get("format"));
  if (!format.empty() && format != "text" && format != "json") {
    throw SettingsError("Here --format is text or json.");
  }
  return format == "json";
}

void Arguments::RequireAtMostOne(const std::vector<std::string>& flags) const {
  std::vector<std::string> given;
  for (const std::string& flag : flags) {
    if (Has(flag)) given.push_back("--" + flag);
  }
  if (given.size() > 1) {
    throw SettingsError(fmt::format("Give only one of {}.", Join(given, " and ")));
  }
}

Json Arguments::Settings() const {
  const Json schema = Json::parse(program_.settings_schema);
  Json flags = Json::object();
  for (const Flag& flag : program_.flags) {
    if (flag.setting.empty() || !Has(flag.name)) continue;
    const bool list = schema["properties"][flag.setting].contains("items");
    flags[flag.setting] = list ? Json(All(flag.name)) : Json(Get(flag.name));
  }
  return MergeSettings(schema, All("config"), EnvironmentPrefix(program_.name), flags);
}

int RunProgram(Program program, int argc, char** argv,
               const std::function<ExitCode(const Arguments&)>& run,
               const OnBadFlags& on_bad_flags) {
  AddSharedFlags(program.flags);
  ConfigureLog(program.name, LogFormat::kText, LogLevel::kInfo);
  HandleSignals();
  try {
    const Arguments arguments = ReadArguments(program, argc, argv, on_bad_flags);
    if (arguments.Has("help")) {
      WriteStdout(Help(program));
    } else if (arguments.Has("version")) {
      WriteStdout(Version(program) + "\n");
    } else if (arguments.Has("about")) {
      WriteStdout(About(program, Lower(arguments.Get("format"))));
    } else {
      return static_cast<int>(run(arguments));
    }
    return static_cast<int>(ExitCode::kDone);
  } catch (const Error& error) {
    Log(LogLevel::kError, error.what());
    return static_cast<int>(error.code());
  } catch (const std::bad_alloc&) {
    Log(LogLevel::kError, "Out of memory. Allow a few times the size of the largest row.");
  } catch (const std::exception& error) {
    Log(LogLevel::kError, error.what());
  }
  return static_cast<int>(ExitCode::kFailed);
}

}  // namespace singer
