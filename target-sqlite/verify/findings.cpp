#include "target-sqlite/verify/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/json.h"
#include "common/text.h"

namespace target {
namespace {

std::string FindingsAsJson(const std::vector<Findings>& tables) {
  singer::Json report = {{"same", std::ranges::all_of(tables, &Findings::Agree)},
                         {"tables", singer::Json::array()}};
  for (const Findings& each : tables) {
    report["tables"].push_back({{"table", each.table},
                                {"stream", each.stream},
                                {"exists", !each.table_missing},
                                {"rows", each.rows},
                                {"missing", each.missing.count},
                                {"extra", each.extra.count},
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
  list("missing", each.missing);
  list("extra", each.extra);
  list("different in " + singer::Join({each.columns.begin(), each.columns.end()}, ", "),
       each.different);
  return lines;
}

}  // namespace

std::string FormatFindings(const std::vector<Findings>& tables, ReportFormat format) {
  if (format == ReportFormat::kJson) return FindingsAsJson(tables);
  std::vector<std::vector<std::string>> rows = {
      {"TABLE", "ROWS", "MISSING", "EXTRA", "DIFFERENT", "NEWER"}};
  std::string details;
  for (const Findings& each : tables) {
    rows.push_back({each.table});
    for (const std::int64_t count :
         {each.rows, each.missing.count, each.extra.count, each.different.count, each.newer}) {
      rows.back().push_back(singer::WithCommas(static_cast<std::uint64_t>(count)));
    }
    details += Details(each);
  }
  return singer::AlignColumns(rows) + "\n" +
         (details.empty() ? "The copy matches the source as of its last sync.\n" : details);
}

}  // namespace target
