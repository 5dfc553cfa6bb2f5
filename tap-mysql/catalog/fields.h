#pragma once

#include <vector>

#include "tap-mysql/catalog/plan.h"
#include "tap-mysql/catalog/selection.h"

// Which of a table's columns are read.
namespace tap {

// Sets the plan's fields, among which are always both its keys. Throws TableError.
// REQUIRES: the method is chosen.
void ChooseFields(const Candidate& candidate, const TableSettings& settings, Plan& plan);

// Adds a problem for each pattern in `columns` or `replication_key` that matches no column. One
// that serves many tables must match in one table of the source, which a run of only some tables
// cannot tell. It then settles for refusing what looks like a slip.
void CheckColumnPatterns(const std::vector<Candidate>& candidates, const Settings& settings,
                         std::vector<Problem>& problems);

}  // namespace tap
