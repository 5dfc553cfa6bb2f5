#include "common/io.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/errors.h"
#include "common/signals.h"

namespace singer {
namespace {

constexpr std::size_t kMaxFileMebibytes = 512;
constexpr const char* kReaderGone =
    "The program that reads this one's output has ended. See its message.";
constexpr int kPipeBytes = 1 << 20;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

void WriteStdout(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      throw Error(kReaderGone);
    } else if (errno != EINTR) {
      throw Error(fmt::format("Cannot write to standard output: {}.", std::strerror(errno)));
    }
  }
}

void RequireStdoutReader() {
  pollfd out = {STDOUT_FILENO, 0, 0};
  if (poll(&out, 1, 0) > 0 && (out.revents & POLLERR) != 0) throw Error(kReaderGone);
}

std::string ReadFile(const std::string& path, std::string_view role) {
  if ((path.contains("://") || path.contains('{')) && access(path.c_str(), F_OK) != 0) {
    // Not quoted: a URL or JSON text may hold a password.
    throw SettingsError(fmt::format("The {} must be given as the path of a file.", role));
  }
  if (path == "-" && isatty(STDIN_FILENO) == 1) {
    throw SettingsError(
        fmt::format("The {} is to come from stdin, but nothing is piped in.", role));
  }
  const std::unique_ptr<std::FILE, FileCloser> opened(path == "-" ? nullptr
                                                                  : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : opened.get();
  std::string text;
  std::array<char, 65536> block;
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (text.size() > kMaxFileMebibytes << 20) {
      throw SettingsError(fmt::format("The {} file {} is larger than the limit of {} MiB.", role,
                                      path, kMaxFileMebibytes));
    }
  }
  ThrowIfStopRequested();
  if (file == nullptr || std::ferror(file) != 0) {
    throw SettingsError(
        fmt::format("Cannot read the {} file {}: {}.", role, path, std::strerror(errno)));
  }
  return text;
}

void EnlargePipe(int descriptor) { fcntl(descriptor, F_SETPIPE_SZ, kPipeBytes); }

}  // namespace singer
