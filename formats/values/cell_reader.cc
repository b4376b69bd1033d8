#include "formats/values/cell_reader.h"

#include <faro/detail/describe.h>
#include <faro/detail/ordered_codec.h>
#include <faro/errors.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <chrono>

#include "common/text/text.h"
#include "formats/values/missing.h"
#include "formats/values/time_zone.h"

namespace faro {
namespace {

// Runs of digits order by their value, and sort among other bytes where '0' does. Texts that this
// leaves equal, such as "a1" and "a01", then order by their bytes.
char* EncodeNatural(char* out, std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    if (!IsDigit(rest[0])) {
      out = detail::PutEscaped<false>(out, rest.substr(0, 1)) - 1;
      rest.remove_prefix(1);
      continue;
    }
    std::string_view digits =
        rest.substr(0, static_cast<size_t>(std::ranges::find_if_not(rest, IsDigit) - rest.begin()));
    rest.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    *out++ = '0';
    out = EncodeNumber(out, {digits});
  }
  *out++ = detail::kTerminator;
  return detail::PutEscaped<false>(out, text);
}

// Compatibility forms and letter case are one, as for Unicode's identifiers, and so is any spacing.
std::string FoldKey(std::string_view text) {
  utf8proc_uint8_t* folded = nullptr;
  const auto options = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                             std::ssize(text), &folded, options);
  const std::unique_ptr<void, decltype(&std::free)> owner(folded, std::free);
  return Fold(size < 0 ? text
                       : std::string_view(reinterpret_cast<const char*>(folded),
                                          static_cast<size_t>(size)));
}

int CenturyOf(const Column& column) { return column.century != 0 ? column.century : kUsualCentury; }

// Leaving its row out, or ordering numbers as text, would give a wrong answer for a word that only
// means no value.
std::string DescribeMisfit(const Column& column, std::string_view text) {
  const bool is_date = column.type == ColumnType::kDate;
  std::string message = Cite(column, text) + (is_date ? " is not a date" : " is not a number");
  if (std::ranges::none_of(text, IsDigit) && text.size() <= 30) {
    return message + "; if it stands for no value, add --null " + ShellQuote(text);
  }
  if (is_date)
    message += column.time_formats.empty() ? "; if it is one, give its pattern with --time-format"
                                           : " by --time-format";
  return message + column.remedy;
}

}  // namespace

void ReadShorts(const Column& column, const Cell* cells, size_t stride,
                std::span<ShortNumber> numbers) {
  if (!HasFastPath(column)) {
    std::ranges::fill(numbers, ShortNumber{0, kNotShort});
  } else if (IsBinary(column)) {
    ReadShortBinaries(column.cell_type, cells, stride, numbers);
  } else if (column.type == ColumnType::kDate) {
    ParseIsoMoments(cells, stride, numbers);
  } else {
    ParseShortNumbers(cells, stride, SureMark(column), numbers);
  }
}

bool IsMissing(const Column& column, Cell cell) {
  if (cell.IsNull() || IsReadAsText(column.type)) return cell.IsNull();
  if (IsBinary(column)) {
    std::string scratch;
    return column.cell_type.kind == CellKind::kReal &&
           !ReadBinary(column.cell_type, cell.View(), scratch);
  }
  const std::string_view value = Trim(cell.View());
  return value.empty() || IsMissingWord(value);
}

bool ReadAsDeclared(const raw::ColumnRequest& request, Column& column) {
  using Guess = raw::ColumnRequest::Guess;
  CellType& cells = column.cell_type;
  const bool is_open = request.guess != Guess::kNone;
  const bool is_text = !is_open && IsReadAsText(request.type);
  if (!IsDeclared(cells)) return is_text || request.guess == Guess::kDeclared;

  const bool is_time = HasDate(cells.kind) || cells.kind == CellKind::kTimeOfDay;
  const ColumnType own = is_time ? ColumnType::kDate : ColumnType::kNumber;
  const bool is_read_as_own = HasBinaryCells(cells.kind) && (is_open || request.type == own);
  const bool wants_values = request.takes_binary || request.form != raw::ColumnRequest::Form::kText;
  if (!wants_values || !(is_read_as_own || is_text) || (is_text && !request.takes_binary))
    cells = AsText(cells);
  column.mark = cells.decimal_comma ? DecimalMark::kComma : DecimalMark::kPoint;
  if (is_read_as_own) {
    column.type = own;
    return true;
  }
  if (cells.is_ordered && is_open && IsReadAsText(request.type))
    column.type = ColumnType::kCategory;
  // A string may hold dates, and a count may be Unix time.
  return is_text || request.guess == Guess::kDeclared || cells.is_ordered ||
         (cells.kind != CellKind::kText && !HasBinaryCells(cells.kind));
}

bool Readings::Differ() const {
  return first && second &&
         (first->digits != second->digits || first->exponent != second->exponent ||
          first->negative != second->negative);
}

Readings CellReader::ReadBothWays(ColumnType type, std::string_view cell, const Column& column) {
  if (type != ColumnType::kDate)
    return {ParseNumber(cell, '.', first_scratch_), ParseNumber(cell, ',', second_scratch_)};
  const int century = CenturyOf(column);
  if (column.time_formats.empty()) {
    return {ParseDate(cell, true, first_scratch_, century, &notes_),
            ParseDate(cell, false, second_scratch_, century, &notes_)};
  }
  const std::optional<Number> seconds =
      ParseDateAs(column.time_formats, cell, first_scratch_, century, notes_);
  return {seconds, seconds};
}

std::optional<Number> CellReader::Read(const Column& column, std::string_view cell) {
  if (cell.empty()) return std::nullopt;
  notes_ = {};
  if (IsBinary(column)) {
    const std::optional<Number> number = ReadBinary(column.cell_type, cell, first_scratch_);
    notes_ = {.has_day = HasDate(column.cell_type.kind),
              .has_time = CountsSeconds(column.cell_type.kind),
              .has_zone = column.cell_type.kind == CellKind::kZonedTime};
    return number ? std::optional(InInputZone(column, *number)) : number;
  }
  const std::string_view text = Trim(cell);
  if (text.empty() || IsMissingWord(text)) return std::nullopt;
  std::optional<Number> quick = ReadOneWay(column, text);
  if (!quick) quick = ReadDeclared(column, text);
  const Number number = quick ? *quick : ReadCarefully(column, text);
  if (column.type == ColumnType::kDate) {
    CheckYear(column);
    return InInputZone(column, number);
  }
  if (!column.spelling.empty() && !number.digits.empty()) CheckUnit(column, text);
  return number;
}

// What only the column's kind makes a number or a time: a boolean, or a date past the year 9999.
std::optional<Number> CellReader::ReadDeclared(const Column& column, std::string_view text) {
  const bool is_bool =
      column.cell_type.kind == CellKind::kBool || column.value_type.kind == CellKind::kBool;
  if (const std::optional<bool> truth = ParseTruth(text);
      truth && is_bool && column.type == ColumnType::kNumber)
    return Number{*truth ? "1" : ""};
  if (!IsDeclared(column.cell_type) || !HasDate(column.cell_type.kind) ||
      column.type != ColumnType::kDate)
    return std::nullopt;
  const CellType layout = ArrowLayoutOf(column.cell_type);
  std::array<char, kLargestValue + raw::kPadding> value{};
  if (!parser_.Parse(layout, text, value.data())) return std::nullopt;
  return ReadBinary(layout, {value.data(), layout.size}, first_scratch_);
}

Number CellReader::InInputZone(const Column& column, const Number& seconds) {
  if (column.input_zone.empty() || !notes_.has_day || !notes_.has_time || notes_.has_zone)
    return seconds;
  return FromLocalTime(seconds, column.input_zone, second_scratch_);
}

CellReader::Clock CellReader::ClockOf(const Column& column, std::string_view cell) {
  constexpr size_t kDateSize = 10;
  const Clock local = column.input_zone.empty() ? Clock::kLocal : Clock::kInstant;
  if (IsBinary(column)) {
    const CellKind kind = column.cell_type.kind;
    return kind == CellKind::kTime        ? local
           : kind == CellKind::kZonedTime ? Clock::kInstant
                                          : Clock::kDate;
  }
  if (ShortNumber seconds; ReadShort(column, cell, seconds)) {
    if (cell.size() == kDateSize) return Clock::kDate;
    const char sign = cell[cell.size() - 6];
    return cell.back() == 'Z' || sign == '+' || sign == '-' ? Clock::kInstant : local;
  }
  Read(column, cell);
  if (notes_.has_zone) return Clock::kInstant;
  return notes_.has_day && notes_.has_time ? local : Clock::kDate;
}

void CellReader::DoubtLocalTime(const Column& column, const std::string& zone) {
  if (zone.empty() || zone == "UTC") return;
  RaiseDoubt(column, [&] {
    return std::pair(
        fmt::format("the times in column {} name no zone, and were taken as UTC", column.name),
        fmt::format("say whose they are, with --input-zone {} or --input-zone UTC", zone));
  });
}

// One that is not among them comes after all.
uint32_t CellReader::RankOf(const Column& column, std::string_view category) {
  auto& ranks = ranks_[column.cell];
  if (ranks.empty()) {
    for (const std::string& name : column.cell_type.categories)
      ranks.emplace(name, static_cast<uint32_t>(ranks.size()));
  }
  const auto found = ranks.find(category);
  return found != ranks.end() ? found->second : static_cast<uint32_t>(ranks.size());
}

// Nothing, if the other way has to be tried too.
std::optional<Number> CellReader::ReadOneWay(const Column& column, std::string_view text) {
  if (column.type == ColumnType::kDate) {
    const bool year_first = text.size() >= 4 && std::ranges::all_of(text.substr(0, 4), IsDigit);
    if (!column.time_formats.empty() || (!year_first && column.date_order == DateOrder::kUnsettled))
      return std::nullopt;
    return ParseDate(text, column.date_order == DateOrder::kDayFirst, first_scratch_,
                     CenturyOf(column), &notes_);
  }
  const bool settled = column.mark == DecimalMark::kPoint || column.mark == DecimalMark::kComma;
  const bool open_point = column.mark == DecimalMark::kUnsettled;
  if (!settled && std::ranges::any_of(
                      text, [&](char byte) { return byte == ',' || (open_point && byte == '.'); }))
    return std::nullopt;
  return ParseNumber(text, column.mark == DecimalMark::kComma ? ',' : '.', first_scratch_);
}

void CellReader::CheckYear(const Column& column) {
  using namespace std::chrono;
  static const int kThisYear = int{year_month_day(floor<days>(system_clock::now())).year()};
  if (column.century != 0 || notes_.guessed_year <= kThisYear) return;
  RaiseDoubt(column, [&] {
    return std::pair(
        "a two-digit year in column " + column.name + " was put in the future",
        fmt::format("give the first of the hundred years that two digits stand for: --century "
                    "{} puts all in the past, and --century {} is this reading",
                    kThisYear - 99, kUsualCentury));
  });
}

// An amount with no sign is taken to be in the others' currency.
void CellReader::CheckUnit(const Column& column, std::string_view text) {
  const std::string_view unit = UnitOf(text);
  if (unit.empty() && column.unit != "%") return;
  const std::string_view usual = !column.unit.empty() || unit == "%"
                                     ? column.unit
                                     : units_.try_emplace(column.cell, unit).first->second;
  if (unit == usual) return;
  const std::string mixed = unit == "%" || usual == "%"
                                ? "percentages and amounts, and 5% was taken as 0.05"
                                : fmt::format("{} and {}, which were taken as one unit",
                                              std::min(unit, usual), std::max(unit, usual));
  RaiseDoubt(column, [&] {
    return std::pair(fmt::format("column {} mixes {}", column.name, mixed),
                     fmt::format("convert them first, or if that is what you want, give {}:num",
                                 column.spelling));
  });
}

Number CellReader::ReadCarefully(const Column& column, std::string_view text) {
  const bool is_date = column.type == ColumnType::kDate;
  const Readings readings = ReadBothWays(column.type, text, column);
  if (!readings.Fits()) throw BadRecord(DescribeMisfit(column, text));
  if (readings.Differ()) throw Error(DescribeAmbiguity(column, text));
  if (is_date ? column.date_order == DateOrder::kUnsettled
              : column.mark == DecimalMark::kUnsettled) {
    return readings.first ? *readings.first : *readings.second;
  }
  if (!is_date && column.mark == DecimalMark::kPointAssumed && readings.first)
    return *readings.first;
  const bool first_way = readings.first.has_value();
  const std::string way = is_date ? (first_way ? "dmy" : "mdy") : (first_way ? "point" : "comma");
  const std::string flag = (is_date ? "--date-order " : "--decimal ") + way;
  throw Error(Cite(column, text) + " fits only " + flag +
              ", and the column is being read the other way");
}

bool CellReader::AddSortKey(const Column& column, bool descending, Cell cell,
                            raw::ByteBuilder& key) {
  const auto add_number = [&](const Number& number) {
    key.Extend(EncodeNumber(key.Room(EncodedSize(number)), number, descending));
    return true;
  };
  std::string folded;
  if (column.type == ColumnType::kFolded) cell = Cell::Of(folded = FoldKey(Trim(cell.View())));
  if (!IsReadAsText(column.type)) {
    if (ShortNumber number; ReadShort(column, cell.View(), number)) {
      if (!FitsKeyWord(number)) return add_number(Lengthen(number, first_scratch_));
      key.AddOrdered(descending ? ~KeyWord(number) : KeyWord(number));
      return true;
    }
    if (const std::optional<Number> number = Read(column, cell.View())) return add_number(*number);
  } else if (!cell.IsNull()) {
    const bool natural = column.type == ColumnType::kNatural;
    char* const start = key.Room((natural ? 12 : 2) * size_t{cell.size} + 16);
    char* end = detail::Store(start, kHasText);
    if (column.type == ColumnType::kCategory) {
      end = raw::PutOrdered<false, false>(end, RankOf(column, cell.View()));
      end = detail::PutEscaped<false>(end, cell.View());
    } else {
      end = natural ? EncodeNatural(end, cell.View()) : PutTextKey(start, cell);
    }
    if (descending) std::transform(start + 1, end, start + 1, detail::Directed<true>);
    key.Extend(end);
    return true;
  }
  key.Add(kEmptyCell);
  return false;
}

std::string Cite(const Column& column, std::string_view cell) {
  std::array<char, kLongestValueText> text{};
  if (IsBinary(column) && !cell.empty())
    cell = {text.data(), PrintValue(text.data(), column.cell_type, cell.data())};
  return detail::Quote(cell) + " in column " + column.name;
}

std::string DescribeAmbiguity(const Column& column, std::string_view cell) {
  return Cite({.name = column.name}, cell) +
         (column.type == ColumnType::kDate
              ? " could have its day or its month first: say which with "
                "--date-order dmy or --date-order mdy"
              : " could hold a decimal mark or a thousands separator: say "
                "which is the decimal mark with "
                "--decimal point or --decimal comma");
}

}  // namespace faro
