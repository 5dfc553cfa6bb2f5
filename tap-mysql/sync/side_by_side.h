#pragma once

#include <memory>
#include <vector>

#include "tap-mysql/sync/worker.h"

namespace tap {

// Shares the tables among as many workers as the settings and the server allow.
void SyncSideBySide(const Run& run, const std::vector<Plan>& plans,
                    std::unique_ptr<Connection> first, Failures& failures,
                    const Preparer& prepare = PrepareByMethod);

}  // namespace tap
