#include "formats/outputs/output_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text/text.h"

namespace faro {
namespace {

bool IsWritten(std::string_view name) {
  const TableFormat* const format = FindTableFormat(name);
  return format != nullptr && format->write != nullptr && !format->is_internal;
}

void ExpectFormat(std::string_view name) {
  if (!IsWritten(name))
    throw UsageError("--output-format takes csv, tsv, jsonl or parquet, not " + ShellQuote(name));
}

Compression ChooseCompression(Compression asked, const OutputFlags& flags) {
  const Codec named = CodecByName(flags.one_file);
  if (!CanWrite(named)) {
    throw UsageError(fmt::format("Faro reads {} files, but does not write them", NameOf(named)),
                     "end the name in .gz, .zst or .bz2");
  }
  if (flags.compression.empty())
    return named != Codec::kNone ? static_cast<Compression>(named) : asked;
  const auto* const given = std::ranges::find(kCodecs, flags.compression, &CodecNames::name);
  if (given == kCodecs.end() || !CanWrite(given->codec)) {
    throw UsageError(
        fmt::format("--compress takes gzip, zstd or bzip2, not {}", ShellQuote(flags.compression)));
  }
  if (named != Codec::kNone && named != given->codec) {
    throw UsageError(fmt::format("{} is named like a {} file, but --compress is {}", flags.one_file,
                                 NameOf(named), given->name),
                     fmt::format("leave out --compress, or end the name in {}", given->suffix));
  }
  return static_cast<Compression>(given->codec);
}

// Empty if the name says nothing.
std::string FormatByName(std::string_view file) {
  const std::string suffix = FormatSuffixOf(file);
  if (suffix == "xlsx" || suffix == "xls" || suffix == "ods") {
    throw UsageError(fmt::format("Faro cannot make a .{} file", suffix),
                     "give --output a name that ends in .csv, .tsv, .jsonl or .parquet");
  }
  return suffix == "ndjson" ? "jsonl" : IsWritten(suffix) ? suffix : "";
}

}  // namespace

std::string FormatByFlags(const OutputFlags& flags) {
  std::string named = FormatByName(flags.one_file);
  if (flags.format.empty()) return named;
  ExpectFormat(flags.format);
  return flags.format;
}

OutputPlan PlanOutput(raw::OutputOptions asked, const OutputFlags& flags) {
  // A table with semicolons is still a .csv file.
  if (const std::string wanted = FormatByFlags(flags);
      !flags.format.empty() || (!wanted.empty() && wanted != asked.format)) {
    asked.format = wanted;
    asked.delimiter = 0;
    asked.quoting = true;
  }
  const bool is_internal =
      FindTableFormat(asked.format) != nullptr && FindTableFormat(asked.format)->is_internal;
  if (!asked.format.empty() && !is_internal) ExpectFormat(asked.format);
  asked.compression = ChooseCompression(asked.compression, flags);
  const bool is_container =
      !asked.format.empty() && FindTableFormat(asked.format)->container != Container::kNone;
  if (is_container &&
      (CodecByName(flags.one_file) != Codec::kNone || asked.compression == Compression::kBzip2)) {
    throw UsageError(
        "Parquet compresses its own pages, with Snappy unless --compress is gzip or zstd",
        "end the name in .parquet, and give one of those or none");
  }
  // With no row, a part would have no types to agree with the others'.
  if (is_container && asked.types.empty()) asked.lazy = true;
  std::string suffix = (asked.format.empty() ? "" : "." + asked.format)
                           .append(is_container ? "" : SuffixOf(CodecOf(asked.compression)));
  return {std::move(asked), flags.escape_formulas, !flags.one_file.empty(), !is_container,
          std::move(suffix)};
}

}  // namespace faro
