#pragma once

#include <cstdint>
#include <string>

#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/settings.h"

struct gzFile_s;

namespace tap {

// Throws SettingsError.
void CreateBatchFolder(const BatchOptions& options);

// A file of bare records that only its owner can read. It is removed unless it is finished.
class BatchFile {
 public:
  BatchFile(const BatchOptions& options, std::string stream);
  BatchFile(const BatchFile&) = delete;
  BatchFile& operator=(const BatchFile&) = delete;
  ~BatchFile();

  // Append a line to it, then call CountRow.
  [[nodiscard]] Buffer& buffer() { return buffer_; }
  void CountRow();
  [[nodiscard]] bool IsFull() const { return rows_ >= options_.rows_per_file; }

  // Closes the file and returns the BATCH message that names it.
  [[nodiscard]] std::string Finish();

 private:
  void Drain();
  [[noreturn]] void Fail() const;

  const BatchOptions& options_;
  std::string stream_;
  std::string path_;
  gzFile_s* file_ = nullptr;
  Buffer buffer_;
  std::uint64_t rows_ = 0;
};

}  // namespace tap
