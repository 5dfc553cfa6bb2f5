#include "target-sqlite/verify/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/json.h"
#include "common/text.h"
#include "target-sqlite/ledger/status.h"

namespace target {
namespace {

constexpr std::size_t kExtraColumn = 3;

std::string FindingsAsJson(const std::vector<Findings>& tables, const singer::Json& uncompared) {
  singer::Json report = {{"same", std::ranges::all_of(tables, &Findings::Agree)},
                         {"tables", singer::Json::array()},
                         {"not_compared", uncompared}};
  for (const Findings& each : tables) {
    report["tables"].push_back(
        {{"table", each.table},
         {"stream", each.stream},
         {"exists", !each.table_missing},
         {"rows", each.rows},
         {"missing", each.missing.count},
         {"extra", each.bounded ? singer::Json() : singer::Json(each.extra.count)},
         {"different", each.different.count},
         {"newer", each.newer},
         {"columns", each.columns},
         {"examples",
          {{"missing", each.missing.examples},
           {"extra", each.extra.examples},
           {"different", each.different.examples}}}});
  }
  return singer::Dump(report, 2) + "\n";
}

std::string Details(const Findings& each) {
  std::string lines;
  const auto add = [&](const std::string& text) {
    lines += singer::Printable(each.table + ": " + text) + "\n";
  };
  const auto list = [&](std::string_view kind, const Discrepancy& rows) {
    if (rows.count == 0) return;
    add(fmt::format("{}: {}{}", kind, singer::Join(rows.examples, "; "),
                    rows.count > std::ssize(rows.examples) ? "; ..." : ""));
  };
  if (each.table_missing) add("the file has no such table");
  if (each.bounded) {
    add("extra rows were not looked for, because the tap has start_date or end_date");
  }
  list("missing", each.missing);
  list("extra", each.extra);
  list("different in " + singer::Join({each.columns.begin(), each.columns.end()}, ", "),
       each.different);
  return lines;
}

}  // namespace

std::string FormatFindings(const std::vector<Findings>& tables, const singer::Json& uncompared,
                           ReportFormat format) {
  if (format == ReportFormat::kJson) return FindingsAsJson(tables, uncompared);
  std::vector<std::vector<std::string>> rows = {
      {"TABLE", "ROWS", "MISSING", "EXTRA", "DIFFERENT", "NEWER"}};
  std::string details;
  for (const Findings& each : tables) {
    rows.push_back({each.table});
    for (const std::int64_t count :
         {each.rows, each.missing.count, each.extra.count, each.different.count, each.newer}) {
      rows.back().push_back(singer::WithCommas(static_cast<std::uint64_t>(count)));
    }
    if (each.bounded) rows.back()[kExtraColumn] = "-";
    details += Details(each);
  }
  std::vector<std::string> names;
  for (const singer::Json& table : uncompared) names.push_back(table["table"]);
  if (!names.empty())
    details += singer::Printable("Not compared, since the tap did not send them: " +
                                 singer::Join(names, ", ")) +
               "\n";
  return singer::AlignColumns(rows) + "\n" + details + NotCurrent(uncompared) +
         (std::ranges::all_of(tables, &Findings::Agree)
              ? "The tables that were compared match the source as of their last sync.\n"
              : "If the source has changed since the last sync, sync and verify again.\n");
}

}  // namespace target
