#pragma once

#include "common/errors.h"
#include "tap-mysql/catalog/selection.h"

// The commands that look at the source and read no rows.
namespace tap {

enum class Format { kText, kJson };

// --discover: a Singer catalog.
[[nodiscard]] singer::ExitCode PrintCatalog(const Settings& settings);

// --plan: how each table would be read, and why.
[[nodiscard]] singer::ExitCode PrintPlan(const Settings& settings, Format format);

// --test: every problem that a sync would meet.
[[nodiscard]] singer::ExitCode TestSource(const Settings& settings);

}  // namespace tap
