#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct ZSTD_DCtx_s;

// Everything here throws BadEvent.
namespace tap::binlog {

// Unpacks the compressed part of a MariaDB event, or the value of a COMPRESSED column. The result
// lies in `room` or in `packed`.
[[nodiscard]] std::string_view Inflate(std::string_view packed, std::string& room);

// Unpacks MySQL's compressed transactions, holding one of their events at a time.
class PayloadReader {
 public:
  void ForEachEvent(std::string_view body, const std::function<void(std::string_view)>& visit);

 private:
  struct Free {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  std::unique_ptr<ZSTD_DCtx_s, Free> context_;
  std::string plain_;
};

}  // namespace tap::binlog
