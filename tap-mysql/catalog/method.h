#pragma once

#include <string>
#include <vector>

#include "common/errors.h"
#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/catalog/table_settings.h"

namespace tap {

// The settings do not fit this table as it is now. Other tables can still be read.
class TableError : public singer::SettingsError {
 public:
  using SettingsError::SettingsError;
};

// Sets the plan's keys, method and the reason for it. Throws TableError, or SettingsError for a
// method that does not exist.
void ChooseMethod(const TableSettings& settings, Plan& plan);

// Sets the plan's bounds and other controls. A control that was written for many tables is passed
// over where it cannot apply. Throws SettingsError for a combination that makes no sense.
// REQUIRES: the method is chosen.
void ApplyControls(const TableSettings& settings, Plan& plan);

}  // namespace tap
