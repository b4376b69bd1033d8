#include "formats/csv/reading.h"

#include <fmt/format.h>

#include <map>

#include "common/errors/stated_limits.h"
#include "formats/csv/delimiters.h"
#include "formats/values/cell_reader.h"
#include "formats/values/missing.h"

namespace faro {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kMostFullTitles = 10;
constexpr uint64_t kSampleBytes = 4 * kMiB;
constexpr size_t kSampleCells = 32'768;
constexpr size_t kLongestHeading = 64 * kKiB;  // No more of any cell is looked at.
constexpr size_t kLongestText = kMiB;

bool HasValue(std::span<const std::string> cells) {
  return std::ranges::any_of(cells, IsNumberOrDate);
}

bool AreAllNumbers(std::span<const std::string> cells) {
  std::string scratch;
  return std::ranges::all_of(cells, [&](const std::string& cell) {
    return ParseNumber(Trim(cell), '.', scratch).has_value();
  });
}

size_t Matches(std::span<const std::string> cells, const std::set<std::string>& expected) {
  std::set<std::string> found;
  for (const std::string& cell : cells) {
    if (std::string name = Fold(cell); expected.contains(name)) found.insert(std::move(name));
  }
  return found.size();
}

bool IsUnit(std::string_view cell) {
  constexpr auto kUnits = std::to_array<std::string_view>(
      {"%",   "°",    "°c",  "°f",   "degc", "deg", "mm",  "cm",  "m",   "km",  "ft",
       "mg",  "g",    "kg",  "lb",   "ml",   "ms",  "s",   "sec", "min", "h",   "hz",
       "kw",  "kwh",  "mw",  "mv",   "pa",   "hpa", "kpa", "bar", "ppm", "ppb", "rpm",
       "m/s", "km/h", "mph", "mg/l", "usd",  "eur", "gbp", "$",   "€"});
  return (cell.starts_with('(') && cell.ends_with(')')) ||
         (cell.starts_with('[') && cell.ends_with(']')) ||
         std::ranges::count(kUnits, Fold(cell)) != 0 || std::ranges::count(kUnits, cell) != 0;
}

}  // namespace

bool IsNumberOrDate(std::string_view cell) {
  CellReader cells;
  return std::ranges::any_of(cell, IsDigit) &&
         (cells.ReadBothWays(ColumnType::kNumber, Trim(cell)).Fits() ||
          cells.ReadBothWays(ColumnType::kDate, Trim(cell)).Fits());
}

Reading::Reading(CsvReader reader, Dialect dialect, const TableOptions& options, uint64_t skip_rows)
    : dialect_(std::move(dialect)), options_(&options) {
  for (uint64_t i = 0; i < skip_rows && reader.Next();) ++i;
  const uint64_t start = reader.Offset();
  size_t cells = 0;
  const auto wants_more = [&] {
    return rows_.empty() || (rows_.size() < kSampleRows && reader.Offset() - start < kSampleBytes &&
                             (cells < kSampleCells || rows_.size() < 3));
  };
  bool after_blank = false;
  for (uint64_t begin = start; wants_more() && reader.Next(); begin = reader.Offset()) {
    if (reader.IsBlank()) {
      after_blank = true;
    } else {
      Add(reader, {{},
                   0,
                   std::exchange(after_blank, false),
                   begin,
                   reader.Offset(),
                   std::string(reader.Text().substr(0, kLongestText))});
      cells += reader.Cells().size();
    }
  }
  Measure();
}

// Of the comments, only the last above the table is kept, since it may be the header.
void Reading::Add(const CsvReader& reader, Row row) {
  if (!options_->comment && !rows_.empty() && LooksLikeComment(row.text)) {
    ++comments_;
    const bool is_above = options_->header && !options_->skip_rows && rows_.size() == 1 &&
                          LooksLikeComment(rows_[0].text);
    if (!is_above) return;
    rows_.clear();
  }
  if (reader.RowFlaw() == CsvReader::Flaw::kNone) {
    row.cells.reserve(reader.Cells().size());
    for (const std::string_view cell : reader.Cells())
      row.cells.emplace_back(cell.substr(0, kLongestHeading + 1));
  } else if (rows_.empty()) {
    first_flaw_ = reader.RowFlaw();
  }
  row.extent = row.cells.size();
  while (row.extent != 0 && Trim(row.cells[row.extent - 1]).empty()) --row.extent;
  rows_.push_back(std::move(row));
}

// The table's width is the one that most of its cells are in, so that titles cannot outvote a short
// table.
void Reading::Measure() {
  std::map<size_t, size_t> rows_of_width;
  for (const Row& row : rows_) ++rows_of_width[row.cells.size()];
  size_t most = 0;
  for (const auto& [width, rows] : rows_of_width) {
    const size_t weight = rows * std::min<size_t>(width, rows > 1 ? 4 : 1);
    if (weight <= most) continue;
    std::tie(most, width_, regular_rows_) = std::tuple(weight, width, rows);
  }
  const size_t first = rows_.size() > 1 && LooksLikeComment(rows_[0].text) ? 1 : 0;
  if (regular_rows_ == 1 && !rows_[first].cells.empty()) width_ = rows_[first].cells.size();
  if (options_->ragged && !options_->header && !rows_.empty())
    width_ = rows_of_width.rbegin()->first;
  for (const Row& row : rows_) {
    if (row.cells.size() == width_) extent_ = std::max(extent_, row.extent);
  }
}

bool Reading::SpaceFollowsEachDelimiter() const {
  const auto is_tight = [](const Row& row) {
    return row.extent > 1 && !row.cells[1].empty() && row.cells[1][0] != ' ';
  };
  return extent_ > 1 && std::ranges::none_of(rows_, is_tight);
}

bool Reading::MayEscapeQuotes() const {
  return std::ranges::any_of(
      rows_, [](const Row& row) { return row.text.find("\\\"") != std::string::npos; });
}

bool Reading::LooksLikeTitle(size_t index) const {
  const Row& row = rows_[index];
  if (!options_->comment && LooksLikeComment(row.text)) return !HeadsValues(index);
  if (IsFull(row)) return false;
  if (row.cells.empty()) return rows_[index + 1].after_blank;
  const bool stands_apart = rows_[index + 1].after_blank || row.cells[0].starts_with('#');
  return row.extent <= extent_ / 2 || (row.cells.size() != width_ && stands_apart);
}

// Whether a row near the top has a word in every column, above a row with values.
bool Reading::HeadsValues(size_t index) const {
  const Row& row = rows_[index];
  return index <= kMostFullTitles && index + 1 < rows_.size() && IsFull(row) &&
         std::ranges::count(std::span(row.cells).first(extent_), "") == 0 && !HasValue(row.cells) &&
         HasValue(rows_[index + 1].cells);
}

void Reading::FindHeader(const std::set<std::string>& expected) {
  while (header_ + 1 < rows_.size() && LooksLikeTitle(header_)) ++header_;
  // Titles followed by numbers are more likely a header that this dialect does not fit.
  if (AreAllNumbers(rows_[header_].cells)) header_ = 0;
  matches_ = Matches(rows_[header_].cells, expected);
  bool in_table = false;
  for (size_t i = 0; i < rows_.size(); ++i) {
    const size_t matches = Matches(rows_[i].cells, expected);
    const bool may_be_header = !in_table || (rows_[i].after_blank && IsFull(rows_[i])) ||
                               (matches_ == 0 && matches != 0 && HeadsValues(i));
    if (may_be_header && matches > matches_) std::tie(header_, matches_) = std::pair(i, matches);
    in_table = in_table || (IsFull(rows_[i]) && !LooksLikeComment(rows_[i].text));
  }
  is_guessed_ = matches_ == 0;
}

// R leaves the column of its rows' names, which all differ, out of the header.
bool Reading::HasRowNames() const {
  const size_t named = rows_[header_].cells.size();
  const bool is_tabbed = dialect_.delimiter == '\t';
  if (!options_->header || width_ != named + 1 || extent_ != width_ ||
      (!is_tabbed && (named < 2 || Data().size() < 2)))
    return false;
  std::set<std::string_view> names;
  return std::ranges::all_of(Data(), [&](const Row& row) {
    return row.cells.size() == width_ && names.insert(row.cells[0]).second;
  });
}

bool Reading::IsFarFetched() const {
  const auto is_bare = [](const Row& row) {
    return row.cells.size() == 1 && !row.after_blank && !row.text.starts_with('#');
  };
  return is_guessed_ && header_ != 0 && !rows_[header_].after_blank && !HeadsValues(header_) &&
         std::ranges::all_of(std::span(rows_).first(header_), is_bare);
}

std::tuple<size_t, bool, bool, bool, size_t, bool> Reading::Rank() const {
  if (IsFarFetched()) return {0, false, false, false, regular_rows_, false};
  const Row& header = rows_[header_];
  const size_t first_width = header.cells.size();
  const bool fits =
      first_width == width_ || (first_width < width_ && extent_ <= first_width) || HasRowNames() ||
      (first_width > width_ && width_ > 1 && (options_->ragged || header.extent <= width_));
  // Under a wrong delimiter, a heading's quotes end up within cells.
  const bool has_quotes = std::ranges::any_of(
      header.cells, [](const std::string& cell) { return cell.ends_with('"'); });
  return {matches_,        fits && width_ > 1, fits && matches_ != 0,
          first_width > 1, regular_rows_,      !has_quotes};
}

bool Reading::HasWordOverValue() const {
  const std::vector<std::string>& header = rows_[header_].cells;
  for (size_t i = 0; i < header.size(); ++i) {
    const auto is_value = [&](const Row& row) {
      return i < row.cells.size() && IsNumberOrDate(row.cells[i]);
    };
    const bool is_word =
        std::ranges::any_of(header[i], IsLetter) && !IsMissingWord(Trim(header[i]));
    if (is_word && 2 * std::ranges::count_if(Data(), is_value) > std::ssize(Data())) return true;
  }
  return false;
}

void Reading::AddHeader(Shape& shape) const {
  const Row& header = rows_[header_];
  shape.data_start = header.end;
  shape.header = header.text;
  shape.header_may_be_data = is_guessed_ && HasValue(header.cells);
  shape.header_is_guess = is_guessed_ && !HasWordOverValue();
  if (HasRowNames()) {
    shape.names.emplace_back();
    shape.findings += " that lacks the rows' names";
  } else if (width_ < header.cells.size() || extent_ > header.cells.size()) {
    // But not if every row of data ends with a delimiter, as some programs have it.
    shape.width = static_cast<uint32_t>(header.cells.size());
  }
  const size_t used = std::min(std::max(header.extent, extent_), header.cells.size());
  for (size_t i = 0; i < used; ++i) shape.names.emplace_back(Trim(header.cells[i]));
}

// The first row's words in the columns that otherwise hold only values. There are none if the row
// has a value, or a text that comes again below.
std::vector<std::string_view> Reading::WordsOverValues() const {
  if (Data().size() < 2 || HasValue(Data()[0].cells)) return {};
  std::vector<std::string_view> words;
  for (size_t i = 0; i < Data()[0].cells.size(); ++i) {
    const auto is_missing = [&](std::string_view cell) {
      return cell.empty() || cell == "-" || IsMissingWord(cell) ||
             std::ranges::count(options_->nulls, cell) != 0;
    };
    const std::string_view word = Trim(Data()[0].cells[i]);
    if (is_missing(word)) continue;
    size_t values = 0;
    size_t texts = 0;
    for (const Row& row : Data().subspan(1)) {
      if (row.cells.size() != width_ || i >= width_ || is_missing(Trim(row.cells[i]))) continue;
      if (Trim(row.cells[i]) == word) return {};
      ++(texts == 0 && IsNumberOrDate(row.cells[i]) ? values : texts);
    }
    if (values != 0 && texts == 0) words.push_back(word);
  }
  return words;
}

void Reading::PassOverUnits(const TableFile& file, Shape& shape) const {
  if (options_->header_rows) {
    const size_t further = std::min<uint64_t>(*options_->header_rows - 1, Data().size());
    shape.data_start = rows_[header_ + further].end;
    return;
  }
  const std::vector<std::string_view> words = WordsOverValues();
  const auto units = std::ranges::count_if(words, IsUnit);
  const bool has_several = std::set(words.begin(), words.end()).size() > 1;
  shape.may_have_units = !words.empty();
  if (extent_ < 2 || (units == 0 && !has_several)) return;
  shape.may_have_units = false;
  shape.data_start = Data()[0].end;
  shape.findings += " and a second header row";
  const auto others =
      std::ranges::count_if(Data()[0].cells,
                            [](const std::string& cell) { return !Trim(cell).empty(); }) -
      std::ssize(words);
  if (units != 0 && (has_several || others == 0)) return;
  shape.doubts.push_back({"the first row was taken for a second header row, and left out",
                          "add --header-rows 2 if it is one, or --header-rows 1 if it is data",
                          file.path, Data()[0].begin});
}

void Reading::AddDoubts(const TableFile& file, Shape& shape) const {
  if (is_guessed_ && header_ != 0 && !rows_[header_].after_blank &&
      !rows_[header_ - 1].text.starts_with('#')) {
    shape.doubts.push_back({"a row with few cells was taken for a title, and left out",
                            "give --skip-rows the number of rows above the header, which is 0 if "
                            "the first is the header; or add --no-header",
                            file.path, rows_[header_ - 1].begin});
  }
  // An unquoted comma in every row would look the same.
  if (HasRowNames() && !options_->skip_rows && dialect_.delimiter != '\t' &&
      !Data()[0].text.starts_with('"')) {
    shape.doubts.push_back(
        {"the header is one cell short, so the first column was taken for the rows' names, as R "
         "writes them",
         "if that is right, say where the header is with --skip-rows, such as 0; if not, correct "
         "the file",
         file.path, rows_[header_].begin});
  }
}

Shape Reading::AsShape(const TableFile& file) const {
  const Row& first = rows_[header_];
  if (options_->header && first.cells.empty())
    throw ErrorAt(file.path, first.begin, FatalError(DescribeFlaw(first_flaw_, first.text)));
  if (options_->header && std::ranges::any_of(first.cells, [](const std::string& cell) {
        return cell.size() > kLongestHeading;
      }))
    throw ErrorAt(file.path, first.begin,
                  FatalError("a heading is over the limit of 64 KiB",
                             "if the first row is data, add --no-header"));
  Shape shape{
      .format = dialect_.delimiter == '\t' ? "tsv" : "csv",
      .dialect = dialect_,
      .width = static_cast<uint32_t>(width_),
      .data_start = first.begin,
      .findings = DelimiterName(dialect_.delimiter) +
                  (options_->header ? "-separated, with a header" : "-separated, no header")};
  if (options_->header) {
    AddHeader(shape);
    PassOverUnits(file, shape);
  }
  const size_t kept_comments = header_ != 0 && LooksLikeComment(rows_[0].text) ? 1 : 0;
  if (header_ != kept_comments)
    shape.findings += " below " + Plural(header_ - kept_comments, "title row");
  if (comments_ + kept_comments != 0) shape.findings += ", and lines that start with #";
  if (dialect_.escape != '"')
    shape.findings += fmt::format(", and {} before quotes", dialect_.escape);
  AddDoubts(file, shape);
  return shape;
}

}  // namespace faro
