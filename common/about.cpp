#include "common/about.h"

#include <fmt/core.h>

#include "common/json.h"
#include "common/settings.h"
#include "common/text.h"

namespace singer {
namespace {

constexpr std::string_view kExitCodes =
    "0 done, 1 failed, 2 wrong usage or settings, 3 --verify found differences, 75 worth retrying.";

Json SettingsSchema(const Program& program) { return Json::parse(program.settings_schema); }

std::string Spelling(const Flag& flag) {
  return fmt::format("{}--{}{}", flag.letter.empty() ? "" : "-" + flag.letter + ", ", flag.name,
                     flag.value.empty() ? "" : " " + flag.value);
}

// A list may be written as one text, so a setting's first type is its own.
std::string TypeOf(const Json& setting) { return TextOf(setting["type"].front()); }

struct SettingText {
  std::string name;
  std::string type;
  std::string fallback;
  std::string description;
};

void Describe(const Json& declared, const std::string& path, std::vector<SettingText>& out) {
  for (const auto& [name, setting] : Member(declared, "properties").items()) {
    std::vector<std::string> choices;
    for (const Json& choice : Member(setting, "enum")) choices.push_back(TextOf(choice));
    std::string description = TextOf(Member(setting, "description"));
    for (const Json& alias : Member(setting, "x-aliases")) {
      description += fmt::format(" Also `{}`.", TextOf(alias));
    }
    if (Member(setting, "x-each") == true) description += " May be set table by table.";
    out.push_back({path + name,
                   choices.empty() ? setting.value("format", TypeOf(setting)) : Join(choices, ", "),
                   TextOf(Member(setting, "default")), description});
    Describe(setting, path + name + ".", out);
    Describe(Member(setting, "additionalProperties"), path + name + ".*.", out);
  }
}

std::vector<SettingText> DescribeSettings(const Program& program) {
  std::vector<SettingText> settings;
  Describe(SettingsSchema(program), "", settings);
  return settings;
}

std::string Markdown(const Program& program) {
  std::string text =
      fmt::format("## {}\n\n{}\n\n| Flag | Meaning |\n|---|---|\n", program.name, program.summary);
  for (const Flag& flag : program.flags) {
    text += fmt::format("| `{}` | {} |\n", ReplaceAll(Spelling(flag), "|", "\\|"), flag.help);
  }
  text += "\n| Setting | Type | Default | Meaning |\n|---|---|---|---|\n";
  for (const SettingText& setting : DescribeSettings(program)) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", setting.name, setting.type, setting.fallback,
                        setting.description);
  }
  return text;
}

// JSON, which is also YAML. Defaults stay with the program, which knows when none was chosen.
std::string MeltanoPlugin(const Program& program) {
  const Json schema = SettingsSchema(program);
  Json settings = Json::array();
  for (const auto& [name, setting] : schema["properties"].items()) {
    Json entry = {
        {"name", name}, {"kind", TypeOf(setting)}, {"description", Member(setting, "description")}};
    if (Member(setting, "writeOnly") == true) entry["sensitive"] = true;
    settings.push_back(entry);
  }
  const Json plugin = {{"name", program.name},
                       {"namespace", ReplaceAll(program.name, "-", "_")},
                       {"description", program.summary},
                       {"executable", program.name},
                       {"capabilities", program.capabilities},
                       {"settings", settings}};
  return Dump(plugin, 2) + "\n";
}

std::string Roff(std::string_view text) {
  return "\\&" + ReplaceAll(ReplaceAll(ReplaceAll(text, "\\", "\\e"), "-", "\\-"), "`", "");
}

std::string ManPage(const Program& program) {
  std::string page = fmt::format(
      ".TH {} 1 \"\" \"{}\"\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n.B {}\n[FLAG]...\n.SH OPTIONS\n",
      Upper(program.name), Version(program), program.name, program.summary, program.name);
  for (const Flag& flag : program.flags) {
    page += fmt::format(".TP\n.B {}\n{}\n", Roff(Spelling(flag)), Roff(flag.help));
  }
  page += fmt::format(".SH SETTINGS\nA flag beats a variable {}NAME, which beats a config file.\n",
                      EnvironmentPrefix(program.name));
  for (const SettingText& setting : DescribeSettings(program)) {
    page += fmt::format(".TP\n.B {}\n({}{}) {}\n", Roff(setting.name), Roff(setting.type),
                        setting.fallback.empty() ? "" : "; default " + Roff(setting.fallback),
                        Roff(setting.description));
  }
  page += fmt::format(".SH EXIT STATUS\n{}\n.SH EXAMPLES\n", Roff(kExitCodes));
  for (const Example& example : program.examples) {
    page += fmt::format(".TP\n{}\n.nf\n{}\n.fi\n", Roff(example.purpose), Roff(example.command));
  }
  return page;
}

std::string BashCompletion(const Program& program) {
  std::vector<std::string> words;
  for (const Flag& flag : program.flags) words.push_back("--" + flag.name);
  return fmt::format("complete -o default -W '{}' {}\n", Join(words, " "), program.name);
}

}  // namespace

std::string Version(const Program& program) { return program.name + " " PROJECT_VERSION; }

std::string Help(const Program& program) {
  std::vector<std::vector<std::string>> flags;
  for (const Flag& flag : program.flags) {
    flags.push_back({(flag.letter.empty() ? "      " : "  ") + Spelling(flag), flag.help});
  }
  std::string text = fmt::format(
      "{}\n\nUsage: {} [FLAG]...\n\n{}\nSettings: see --about --format markdown. A flag beats "
      "{}*, which beats a config file.\nExit codes: {}\n\nExamples:\n",
      program.summary, program.name, AlignColumns(flags), EnvironmentPrefix(program.name),
      kExitCodes);
  for (const Example& example : program.examples) {
    text +=
        fmt::format("  # {}\n  {}\n", example.purpose, ReplaceAll(example.command, "\n", "\n  "));
  }
  return text;
}

std::string About(const Program& program, std::string_view format) {
  if (format == "markdown") return Markdown(program);
  if (format == "meltano") return MeltanoPlugin(program);
  if (format == "man") return ManPage(program);
  if (format == "bash") return BashCompletion(program);
  if (!format.empty() && format != "json") {
    throw SettingsError("With --about, --format is json, markdown, meltano, man or bash.");
  }
  const Json about = {{"name", program.name},
                      {"description", program.summary},
                      {"version", PROJECT_VERSION},
                      {"capabilities", program.capabilities},
                      {"settings", SettingsSchema(program)}};
  return Dump(about, 2) + "\n";
}

}  // namespace singer
