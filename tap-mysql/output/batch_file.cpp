#include "tap-mysql/output/batch_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "common/errors.h"
#include "common/json.h"
#include "common/signals.h"
#include "common/text.h"

namespace tap {
namespace {

using singer::Json;
using singer::Member;
using singer::TextOf;

constexpr std::size_t kDrainBytes = 256 << 10;

std::string FileNamePart(std::string_view stream) {
  constexpr std::size_t kLongest = 100;
  std::string part(stream.substr(0, kLongest));
  for (char& c : part) c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' ? c : '_';
  return part;
}

}  // namespace

void CreateBatchFolder(const BatchOptions& options) {
  std::error_code error;
  std::filesystem::create_directories(options.folder, error);
  if (error) {
    throw singer::SettingsError(fmt::format("Cannot create batch_config.storage.root {}: {}.",
                                            options.folder.string(), error.message()));
  }
}

BatchFile::BatchFile(const BatchOptions& options, std::string stream)
    : options_(options), stream_(std::move(stream)) {
  const std::string_view suffix = options.gzip ? ".json.gz" : ".json";
  path_ = fmt::format("{}/{}tap-mysql--{}-XXXXXX{}", options.folder.string(), options.prefix,
                      FileNamePart(stream_), suffix);
  // T writes the bytes as they are.
  file_ =
      gzdopen(mkstemps(path_.data(), static_cast<int>(suffix.size())), options.gzip ? "w1" : "wT");
  if (file_ == nullptr) Fail();
}

BatchFile::~BatchFile() {
  if (file_ == nullptr) return;
  gzclose(file_);
  std::remove(path_.c_str());
}

void BatchFile::CountRow() {
  ++rows_;
  if (buffer_.size() >= kDrainBytes) Drain();
}

void BatchFile::Drain() {
  singer::ThrowIfStopRequested();
  if (gzfwrite(buffer_.view().data(), 1, buffer_.size(), file_) != buffer_.size()) Fail();
  buffer_.Truncate(0);
}

std::string BatchFile::Finish() {
  Drain();
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK) Fail();
  const Json message = {
      {"type", "BATCH"},
      {"stream", stream_},
      {"encoding", {{"format", "jsonl"}, {"compression", options_.gzip ? "gzip" : "none"}}},
      {"manifest", Json::array({"file://" + singer::ReplaceAll(path_, "%", "%25")})}};
  return singer::Dump(message) + "\n";
}

void BatchFile::Fail() const {
  throw singer::Error(fmt::format("Cannot write the batch file {}: {}.", path_, strerror(errno)));
}

}  // namespace tap
