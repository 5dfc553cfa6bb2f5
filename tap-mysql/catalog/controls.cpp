#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"
#include "tap-mysql/catalog/key_value.h"
#include "tap-mysql/catalog/method.h"

namespace tap {
namespace {

using singer::SettingsError;

// Refuses a setting that cannot apply, unless it was meant for other tables.
void PassOver(const TableSettings& settings, std::string_view name, std::string_view why) {
  const Layer layer = settings.LayerOf(name);
  if (layer == Layer::kTable ||
      (layer != Layer::kNowhere && layer == settings.LayerOf("replication_method"))) {
    throw SettingsError(fmt::format("{} {}.", name, why));
  }
}

std::optional<Bound> ParseBound(const TableSettings& settings, std::string_view name,
                                ColumnKind kind) {
  if (!settings.Has(name)) return std::nullopt;
  const std::string written = settings.Text(name);
  // A DATE stands for its midnight, which lies before an end later in that day.
  const singer::Duration rounding = kind == ColumnKind::kDate && name == "end_date"
                                        ? std::chrono::days(1) - singer::Duration(1)
                                        : singer::Duration();
  const auto relative = singer::ParseDuration(singer::Lower(written) == "now" ? "0s" : written);
  if (relative && IsDated(kind)) {
    if (*relative > singer::Duration::zero() && !singer::Trim(written).starts_with('+')) {
      throw SettingsError(
          fmt::format(R"({0} needs a sign: "-{1}" is before the run's start.)", name, written));
    }
    return Bound{"", *relative + rounding};
  }
  const auto time = singer::ParseTime(written);
  const bool is_time = relative || time;
  if (is_time && !IsDated(kind) && settings.LayerOf(name) != Layer::kTable) return std::nullopt;
  const KeyValue value =
      ParseKeyValue(kind, time && IsDated(kind) ? singer::FormatTime(*time + rounding) : written);
  if (!value || (IsDated(kind) && !is_time)) {
    throw SettingsError(fmt::format(
        "{} \"{}\" is not a value of the replication key. {}", name, written,
        IsDated(kind)
            ? R"(Write the year first, as in "2024-03-05 10:20:30", or write "-30 days". The units are s, min, h, day and week.)"
            : "Write it as the key's values are written."));
  }
  return Bound{*value, std::nullopt};
}

bool IsEmptyRange(const Bound& start, const Bound& end, ColumnKind kind) {
  if (start.from_run_start || end.from_run_start) {
    return start.from_run_start && end.from_run_start && start.from_run_start >= end.from_run_start;
  }
  if (IsNumeric(kind)) return std::stold(start.value) >= std::stold(end.value);
  return IsDated(kind) && start.value >= end.value;
}

void ApplyBookmark(const TableSettings& settings, Plan& plan) {
  const std::string bookmark = settings.Text("bookmark");
  const std::string boundary = settings.Text("boundary");
  if (bookmark == "none") plan.bookmark = BookmarkMode::kNone;
  if (bookmark == "run_start") {
    // DATETIME and TIMESTAMP run on different clocks.
    const bool one_clock = std::ranges::all_of(plan.replication_key, [&](const Column* each) {
      return each->kind == plan.ReplicationKind();
    });
    if (one_clock && IsDated(plan.ReplicationKind()) &&
        plan.ReplicationKind() != ColumnKind::kDate) {
      plan.bookmark = BookmarkMode::kRunStart;
    } else {
      PassOver(settings, "bookmark",
               "run_start needs a replication key that is all DATETIME or all TIMESTAMP");
    }
  }
  if (boundary == "changed") plan.boundary = Boundary::kChanged;
  if (boundary == "exclusive") plan.boundary = Boundary::kExclusive;
  if (plan.boundary != Boundary::kInclusive && plan.bookmark != BookmarkMode::kMaxKey) {
    if (settings.LayerOf("boundary") >= settings.LayerOf("bookmark")) {
      throw SettingsError(fmt::format("boundary {} needs bookmark max_key.", boundary));
    }
    plan.boundary = Boundary::kInclusive;
  }
  if (plan.bookmark == BookmarkMode::kNone) {
    PassOver(settings, "lookback", "has no meaning with bookmark none. Move start_date back");
    if (!settings.Has("start_date") && !settings.Has("end_date")) {
      throw SettingsError(R"(bookmark none needs a window, such as start_date "-1 day".)");
    }
    if (!plan.start && !plan.end) plan.bookmark = BookmarkMode::kMaxKey;  // They fit other tables.
  }
}

}  // namespace

void ApplyControls(const TableSettings& settings, Plan& plan) {
  plan.where = settings.Text("where");
  plan.every = singer::ParseDuration(settings.Text("every"));
  plan.full_refresh_every = singer::ParseDuration(settings.Text("full_refresh_every"));
  if (plan.method != Method::kIncremental) {
    const std::string why =
        fmt::format("needs INCREMENTAL and a replication_key, but the method is {} ({})",
                    NameOf(plan.method), plan.reason);
    for (const char* name :
         {"replication_key", "start_date", "end_date", "bookmark", "boundary", "lookback"}) {
      PassOver(settings, name, why);
    }
    if (settings.Text("detect_deletes") == "false") PassOver(settings, "detect_deletes", why);
    if (plan.method == Method::kLogBased && !plan.where.empty()) {
      throw SettingsError("where cannot be applied to the binlog. Use another method for it.");
    }
    return;
  }
  plan.start = ParseBound(settings, "start_date", plan.ReplicationKind());
  plan.end = ParseBound(settings, "end_date", plan.ReplicationKind());
  if (plan.start && plan.end && IsEmptyRange(*plan.start, *plan.end, plan.ReplicationKind())) {
    throw SettingsError("start_date must be before end_date.");
  }
  ApplyBookmark(settings, plan);
  plan.lookback = singer::ParseDuration(settings.Text("lookback"));
  if (settings.Has("detect_deletes")) {
    plan.detect_deletes = settings.Text("detect_deletes") == "true";
  }
  if (plan.detect_deletes && settings.Text("hints") == "false") {
    if (settings.Has("detect_deletes")) {
      throw SettingsError("detect_deletes needs hints. Turn them on.");
    }
    plan.detect_deletes = false;
  }
  if (plan.detect_deletes && plan.key.empty()) {
    PassOver(settings, "detect_deletes",
             "needs a primary key. Set key_properties, or use FULL_TABLE");
    plan.detect_deletes = false;
  }
}

}  // namespace tap
