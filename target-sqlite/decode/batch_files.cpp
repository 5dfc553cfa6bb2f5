#include "target-sqlite/decode/batch_files.h"

#include <fmt/core.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "common/errors.h"
#include "common/json.h"
#include "common/text.h"

namespace target {
namespace {

constexpr unsigned kGzipBufferBytes = 64 << 10;

std::string LocalPath(std::string_view url) {
  for (const std::string_view prefix : {"file://localhost/", "file:///"}) {
    if (url.starts_with(prefix)) return singer::PercentDecode(url.substr(prefix.size() - 1));
  }
  if (url.starts_with("file://")) return singer::PercentDecode(url.substr(7));
  if (const std::size_t scheme = url.find("://"); scheme != std::string_view::npos) {
    throw singer::Error(fmt::format(
        "BATCH files in {} storage cannot be read. Give the tap's batch_config a file:// root",
        url.substr(0, scheme)));
  }
  return std::string(url);
}

}  // namespace

std::vector<std::string> BatchPaths(std::string_view line) {
  const singer::Json message = singer::ParseJson(line, "The BATCH");
  const singer::Json& encoding = singer::Member(message, "encoding");
  const std::string format = singer::Lower(singer::TextOf(singer::Member(encoding, "format")));
  const std::string compression =
      singer::Lower(singer::TextOf(singer::Member(encoding, "compression")));
  if (format != "jsonl" ||
      !(compression.empty() || compression == "none" || compression == "gzip")) {
    throw singer::Error(fmt::format(
        "A BATCH with format \"{}\" and compression \"{}\" cannot be read. Set the tap's "
        "batch_config to jsonl, with gzip or none",
        format, compression));
  }
  if (!singer::Member(message, "manifest").is_array()) {
    throw singer::Error("The BATCH has no \"manifest\"");
  }
  std::vector<std::string> paths;
  for (const singer::Json& url : message["manifest"]) {
    paths.push_back(LocalPath(singer::TextOf(url)));
  }
  return paths;
}

// zlib passes a file that is not gzip through as it is.
LineReader::Source OpenBatchFile(const std::string& path) {
  const std::shared_ptr<gzFile_s> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (file == nullptr) {
    throw singer::Error(
        fmt::format("Cannot open the BATCH file {}: {}", path, std::strerror(errno)));
  }
  gzbuffer(file.get(), kGzipBufferBytes);
  return [file](std::span<char> buffer) {
    const int count = gzread(file.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    int code = Z_OK;
    const char* const problem = gzerror(file.get(), &code);
    if (code != Z_OK) throw singer::Error(fmt::format("Cannot read the BATCH file {}", problem));
    return static_cast<std::size_t>(count);
  };
}

}  // namespace target
