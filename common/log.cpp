#include "common/log.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "common/json.h"
#include "common/text.h"
#include "common/time.h"

namespace singer {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

struct LevelStyle {
  std::string_view name;
  std::string_view label;
  std::string_view colored_label;
};

constexpr std::array<LevelStyle, 3> kLevelStyles = {{
    {"info", "", ""},
    {"warning", "warning: ", "\x1b[33mwarning:\x1b[0m "},
    {"error", "error: ", "\x1b[31merror:\x1b[0m "},
}};

struct LogOptions {
  std::string program;
  LogFormat format = LogFormat::kText;
  LogLevel lowest = LogLevel::kInfo;
  bool terminal = false;
  bool color = false;
};

LogOptions log_options;

void WriteStderr(std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stderr); }

// Has every member that Meltano's structured logging asks for.
void WriteJsonLine(std::string_view level, std::string_view message, const Json& more) {
  Json line = {{"level", level},
               {"pid", getpid()},
               {"logger_name", log_options.program},
               {"ts", std::chrono::duration<double>(Now().time_since_epoch()).count()},
               {"thread_name", "main"},
               {"app_name", log_options.program},
               {"stream_name", nullptr},
               {"message", message}};
  line.update(more);
  WriteStderr(Dump(line) + "\n");
}

void WriteTextLine(std::string_view line) {
  WriteStderr(fmt::format("{}{}\n", log_options.terminal ? kEraseLine : "", line));
}

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

void ConfigureLog(std::string_view program, LogFormat format, LogLevel lowest) {
  const bool terminal = isatty(STDERR_FILENO) == 1 && Environment("TERM") != "dumb";
  log_options = {std::string(program), format, lowest, terminal,
                 terminal && Environment("NO_COLOR").empty()};
}

void Log(LogLevel level, std::string_view message) {
  if (level < log_options.lowest) return;
  const LevelStyle& style = kLevelStyles.at(static_cast<std::size_t>(level));
  if (log_options.format == LogFormat::kJson) {
    WriteJsonLine(style.name, message, Json::object());
    return;
  }
  WriteTextLine(fmt::format("{}: {}{}", log_options.program,
                            log_options.color ? style.colored_label : style.label,
                            Printable(message)));
}

void LogMetric(std::string_view json) {
  if (log_options.format == LogFormat::kJson) {
    WriteJsonLine("info", "METRIC", {{"metric_info", Json::parse(json)}});
  } else {
    WriteTextLine(fmt::format("INFO METRIC: {}", Printable(json)));
  }
}

bool ShowsProgress() {
  return log_options.terminal && log_options.format == LogFormat::kText &&
         log_options.lowest == LogLevel::kInfo;
}

void ShowProgress(const std::vector<std::string>& parts) {
  if (!ShowsProgress()) return;
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  std::string text;
  for (const std::string& part : parts) {
    if (!text.empty() && window.ws_col > 0 && text.size() + part.size() + 2 >= window.ws_col) break;
    text.append(text.empty() ? "" : "  ").append(part);
  }
  // With wrapping off, the terminal itself cuts the line, whatever the width of its characters.
  WriteStderr(fmt::format("{}\x1b[?7l{}\x1b[?7h\r", kEraseLine, Printable(text)));
}

}  // namespace singer
