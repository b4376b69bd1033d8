#include "formats/csv/shape.h"

#include <fmt/format.h>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/csv/delimiters.h"
#include "formats/csv/footer.h"
#include "formats/csv/reading.h"
#include "formats/storage/input_stream.h"

namespace faro {
namespace {

// No 8-bit table starts with a zero byte, or with these marks.
void RefuseWideText(const TableFile& file, std::string_view head) {
  const auto zeros = std::ranges::count(head, '\0');
  const bool marked =
      head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF") || head.ends_with("\xFE\xFF");
  if (!marked && (zeros < 2 || zeros == 4)) return;
  const std::string encoding = zeros >= (marked ? 2 : 3) ? "UTF-32" : "UTF-16";
  const char* const order = marked ? "" : head[0] == '\0' ? "BE" : "LE";
  throw FatalError(fmt::format("{} {} {} text", file.name, marked ? "is" : "looks like", encoding),
                   fmt::format("add --encoding {}{}", encoding, order));
}

// Excel's first line, such as sep=; which it may quote, or pad as any other row.
std::optional<char> DeclaredDelimiter(std::string_view head) {
  std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  const bool quoted = line.starts_with('"');
  if (quoted) line.remove_prefix(1);
  if (line.size() < 5 || Fold(line.substr(0, 4)) != "sep=") return std::nullopt;
  // With no use of that delimiter below, it is a lone column's heading.
  if (quoted && line.substr(5) == "\"" && head.find(line[4], 6) == std::string_view::npos &&
      line[4] != ',')
    return std::nullopt;
  const std::string padding{line[4], '"', ' '};
  if (line.find_first_not_of(padding, 5) != std::string_view::npos) return std::nullopt;
  return line[4];
}

std::optional<char> DelimiterByName(const std::string& name) {
  const std::string folded = Fold(fs::path(name).filename().native());
  if (folded.find(".tsv") != std::string::npos) return '\t';
  return std::nullopt;
}

std::optional<Shape> DetectFromStart(const TableFile& file, const TableOptions& options,
                                     const std::set<std::string>& expected) {
  std::string head(256, '\0');
  head.resize(InputStream(file.path, 0, options.memory, Expected::kText).Read(head));
  RefuseWideText(file, std::string_view(head).substr(0, 4));
  const uint64_t start = head.starts_with(kUtf8Bom) ? kUtf8Bom.size() : 0;
  const std::optional<char> declared = DeclaredDelimiter(std::string_view(head).substr(start));
  const uint64_t skip_rows = std::max<uint64_t>(options.skip_rows.value_or(0), declared ? 1 : 0);

  const auto sample = [&](const Dialect& dialect) {
    InputStream stream(file.path, start, options.memory,
                       options.format.empty() ? Expected::kPlainText : Expected::kNarrowText);
    const auto input = [&](std::span<char> buffer) { return stream.Read(buffer); };
    return Reading(
        {input, start, dialect, MaxRecordSize(options.memory), Reopener(file.path, options.memory)},
        dialect, options, skip_rows);
  };
  const auto read = [&](char delimiter) {
    Dialect dialect{.delimiter = delimiter,
                    .quoting = options.quoting,
                    .escape = options.escape.value_or('"'),
                    .comment = options.comment.value_or("")};
    Reading reading = sample(dialect);
    if (delimiter != '\t' && delimiter != ' ' && reading.SpaceFollowsEachDelimiter()) {
      dialect.skip_spaces = true;
      reading = sample(dialect);
    }
    if (!options.escape && options.quoting && reading.MayEscapeQuotes()) {
      dialect.escape = '\\';
      if (Reading escaped = sample(dialect); escaped.Misfits() < reading.Misfits())
        reading = std::move(escaped);
    }
    if (options.header && !options.skip_rows && !reading.Empty()) reading.FindHeader(expected);
    return reading;
  };
  std::string delimiters(kUsualDelimiters);
  if (const auto named = DelimiterByName(file.name))
    std::swap(delimiters[0], delimiters[delimiters.find(*named)]);
  if (options.format == "tsv") delimiters = "\t";
  if (const auto given = options.delimiter ? options.delimiter : declared) delimiters = {*given};

  std::vector<Reading> readings;
  for (const char delimiter : delimiters) {
    if (readings.emplace_back(read(delimiter)).Empty()) return std::nullopt;
  }
  std::ranges::stable_sort(readings, std::greater<>(), &Reading::Rank);
  const Reading& best = readings[0];
  if (readings.size() > 1 && best.HasColumns() && readings[1].Rank() == best.Rank()) {
    // Text holds commas, semicolons and bars, but hardly a tab on every line.
    for (const Reading& tied : {best, readings[1]}) {
      if (tied.Delimiter() == '\t') return tied.AsShape(file);
    }
    const std::string first = DelimiterName(best.Delimiter());
    const std::string second = DelimiterName(readings[1].Delimiter());
    throw FatalError(
        fmt::format("{} could be {}-separated or {}-separated", file.name, first, second),
        fmt::format("say which with --delimiter {} or --delimiter {}", first, second));
  }
  Shape shape = best.AsShape(file);
  const auto other = std::ranges::find_if(readings, &Reading::IsFarFetched);
  if (!best.HasColumns() && other != readings.end()) {
    const std::string name = DelimiterName(other->Delimiter());
    shape.doubts.push_back(
        {fmt::format("{} was read as one column, but could be {}-separated below a title",
                     file.name, name),
         fmt::format("add --skip-rows 0 if it is one column, or else --delimiter {}", name)});
  }
  return shape;
}

}  // namespace

std::optional<Shape> DetectShape(const TableFile& file, const TableOptions& options,
                                 const std::set<std::string>& expected) {
  std::optional<Shape> shape = DetectFromStart(file, options, expected);
  if (shape) FindFooter(file, options, *shape);
  return shape;
}

char ParseDelimiter(const std::string& text) {
  for (const auto& [byte, name] : kDelimiterNames) {
    if (Fold(text) == name) return byte;
  }
  if (text == "\\t") return '\t';
  if (text.size() == 1 && text.find_first_of("\"\r\n") == std::string::npos) return text[0];
  throw UsageError(fmt::format("--delimiter takes one byte other than a quote, or tab, not {}",
                               ShellQuote(text)));
}

}  // namespace faro
