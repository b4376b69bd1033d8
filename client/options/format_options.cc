#include "client/options/format_options.h"

#include <fmt/format.h>

#include "client/session/input_copies.h"
#include "common/text/text.h"
#include "formats/csv/shape.h"
#include "formats/lines/log_format.h"
#include "formats/outputs/output_plan.h"
#include "formats/values/date.h"
#include "formats/values/time_zone.h"

namespace faro {
namespace {

// Whether the first of the two words was given, if either was.
std::optional<bool> IsFirstOf(const Arguments& arguments, const std::string& flag,
                              std::string_view first, std::string_view second) {
  const auto text = arguments.Text(flag);
  if (!text) return std::nullopt;
  if (Fold(*text) == first || Fold(*text) == second) return Fold(*text) == first;
  throw UsageError(
      fmt::format("{} takes {} or {}, not {}", flag, first, second, ShellQuote(*text)));
}

}  // namespace

OptionGroup InputOptions(bool with_encoding) {
  OptionGroup group{
      "Input options",
      {{"--recursive", "", "Read the folders within input folders too"},
       {"--input-format", "FORMAT",
        "csv, tsv, jsonl, parquet, sequence or text (default: detected)"},
       {"--pattern", "REGEX", "Read lines as a table, with a column for each group (?P<NAME>...)"},
       {"--filename", "COLUMN", "Add a column of this name, with each row's file"},
       {"--delimiter", "CHARACTER", "Of a table: a character, or tab (default: detected)"},
       {"--no-header", "", "The first row is data, and columns go by number"},
       {"--skip-rows", "N", "Rows above the header (default: detected)"},
       {"--header-rows", "N",
        "Rows of the header, of which the first has the names (default: detected)"},
       {"--skip-footer", "N", "Rows of totals and notes below the table (default: detected)"},
       {"--no-quoting", "", "Quotes are plain text"},
       {"--escape", "CHARACTER",
        "What stands before a quote within quotes, such as \\ (default: detected)"},
       {"--comment", "TEXT", "Pass over lines that start with this; '' for none"},
       {"--ragged", "", "A short row has empty cells at its end"},
       {"--null", "TEXT", "A cell of this text is missing, in any column",
        Option::Count::kRepeated},
       {"--decimal", "point|comma", "The decimal mark (default: detected)"},
       {"--date-order", "dmy|mdy", "Day or month first (default: detected)"},
       {"--time-format", "PATTERN",
        "Of times that are not read otherwise, such as '%d/%b/%Y %H:%M'", Option::Count::kRepeated},
       {"--input-zone", "NAME", "Whose clocks the times that name no zone are of (default: UTC)"},
       {"--century", "YEAR",
        "The first of the hundred years that two digits stand for (default: 1969)"}}};
  if (with_encoding) group.options.push_back(EncodingOption());
  return group;
}

OptionGroup OutputOptions() {
  return {
      "Output options",
      {{"--output-format", "csv|tsv|jsonl|parquet", "Write a table of this format"},
       {"--compress", "gzip|zstd|bzip2", "Compress each file of output"},
       {"--escape-formulas", "", "Keep a spreadsheet from running a table's cells as formulas"}}};
}

void SetInputForm(const Arguments& arguments, proto::JobSpec& spec) {
  spec.set_recursive(arguments.Has("--recursive"));
  proto::TableFlags& flags = *spec.mutable_table_flags();
  if (const auto delimiter = arguments.Text("--delimiter"))
    flags.set_delimiter(std::string(1, ParseDelimiter(*delimiter)));
  if (const auto rows = arguments.Number("--skip-rows", 0, UINT64_MAX)) flags.set_skip_rows(*rows);
  if (const auto rows = arguments.Number("--skip-footer", 0, UINT64_MAX))
    flags.set_skip_footer(*rows);
  if (const auto rows = arguments.Number("--header-rows", 1, 100)) flags.set_header_rows(*rows);
  spec.set_input_format(Fold(arguments.Text("--input-format").value_or("")));
  if (arguments.Has("--input-format") && spec.input_format() != "text" &&
      (FindTableFormat(spec.input_format()) == nullptr || spec.input_format() == kLogFormat)) {
    throw UsageError("--input-format takes csv, tsv, jsonl, parquet, sequence or text, not " +
                     ShellQuote(spec.input_format()));
  }
  flags.set_file_column(arguments.Text("--filename").value_or(""));
  if (const auto pattern = arguments.Text("--pattern")) {
    CheckLogPattern(*pattern);
    flags.set_pattern(*pattern);
    for (const char* other : {"--input-format", "--delimiter", "--no-header", "--skip-rows",
                              "--header-rows", "--skip-footer", "--comment"}) {
      if (arguments.Has(other))
        throw UsageError(fmt::format("--pattern takes the place of {}", other), "leave that out");
    }
  }
  if (const auto escape = arguments.Text("--escape")) {
    flags.set_escape(Fold(*escape) == "backslash" || escape == "\\\\" ? "\\" : *escape);
    if (flags.escape().size() != 1)
      throw UsageError("--escape takes one byte, such as \\, not " + ShellQuote(*escape));
  }
  for (const std::string& comment : arguments.All("--comment")) flags.set_comment(comment);
  flags.set_ragged(arguments.Has("--ragged"));
  for (const std::string& null : arguments.All("--null")) flags.add_nulls(null);
  for (const std::string& pattern : arguments.All("--time-format")) {
    CheckTimeFormat(pattern);
    flags.add_time_formats(pattern);
  }
  flags.set_century(static_cast<int32_t>(arguments.Number("--century", 1000, 9900).value_or(0)));
  flags.set_input_zone(arguments.Text("--input-zone").value_or(""));
  ZoneNamed(flags.input_zone());
  flags.set_no_header(arguments.Has("--no-header"));
  flags.set_no_quoting(arguments.Has("--no-quoting"));
  if (const auto point = IsFirstOf(arguments, "--decimal", "point", "comma"))
    flags.set_decimal_comma(!*point);
  if (const auto day = IsFirstOf(arguments, "--date-order", "dmy", "mdy"))
    flags.set_day_first(*day);
}

void SetOutputForm(const Arguments& arguments, proto::JobSpec& spec) {
  spec.set_output_format(Fold(arguments.Text("--output-format").value_or("")));
  spec.set_compression(Fold(arguments.Text("--compress").value_or("")));
  spec.set_escape_formulas(arguments.Has("--escape-formulas"));
  // The job's plan would refuse the same, but only after a stream had been read.
  PlanOutput(
      {}, {spec.output_format(), spec.compression(), false, spec.one_file() ? spec.output() : ""});
}

}  // namespace faro
