#pragma once

#include <optional>

#include "common/json.h"
#include "tap-mysql/catalog/selection.h"
#include "tap-mysql/output/batch_file.h"
#include "tap-mysql/output/output.h"
#include "tap-mysql/output/progress.h"

namespace tap {

enum class Refresh { kChanges, kFull };

// What the reads of one run share.
struct Run {
  const Request& request;
  Output& output;
  Progress& progress;
  Refresh refresh = Refresh::kChanges;
  singer::Time started_at;  // By the server's clock.
  std::optional<BatchOptions> batches;
  bool prints_metrics = false;

  // The bookmark to carry on from, or null.
  [[nodiscard]] singer::Json BookmarkOf(const std::string& id) const {
    return refresh == Refresh::kFull && !output.HasRenewed(id) ? singer::Json()
                                                               : output.BookmarkOf(id);
  }
};

}  // namespace tap
