#pragma once

#include <string>

#include "common/errors.h"

namespace tap {

// An error from the server or the client library, with its number.
class ServerError : public singer::Error {
 public:
  ServerError(unsigned number, const std::string& message);

  [[nodiscard]] unsigned number() const { return number_; }

  // The server cannot be reached, or has dropped the connection.
  [[nodiscard]] bool IsConnectionLost() const;

  // The table is no longer as it was discovered.
  [[nodiscard]] bool IsSchemaChange() const;

 private:
  unsigned number_;
};

}  // namespace tap
