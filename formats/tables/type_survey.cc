#include "formats/tables/type_survey.h"

#include <fmt/format.h>

#include <charconv>

#include "formats/json/tokens.h"
#include "formats/tables/scan.h"
#include "formats/values/cell_reader.h"
#include "formats/values/missing.h"

namespace faro {
namespace {

using raw::CellKind;

constexpr int kMostDecimalDigits = 38;

// Whether the nearest double is written with the same digits.
bool FitsDouble(std::string_view text, const Number& number) {
  double real = 0;
  if (std::from_chars(text.begin(), text.end(), real).ec != std::errc()) return false;
  std::string scratch;
  const std::string shortest = fmt::format("{}", real);
  const auto significant = [](std::string_view digits) {
    return digits.substr(0, digits.find_last_not_of('0') + 1);
  };
  return significant(ParseNumber(shortest, '.', scratch).value_or(Number()).digits) ==
         significant(number.digits);
}

class Survey {
 public:
  Survey(Column& column, bool has_decimal_comma)
      : column_(column), mark_(has_decimal_comma ? ',' : '.') {}

  bool IsText() const { return kind_ == CellKind::kText; }

  void See(std::string_view cell) {
    const raw::CellType& own = column_.cell_type;
    const bool has_mark = own.marked && raw::EndsInMark(cell);
    const std::string_view text = ValueOf(column_, cell);
    // A string in JSON is one, whatever it holds.
    const bool is_string = has_mark && cell.back() == static_cast<char>(CellKind::kText);
    if (!is_string && (text.empty() || IsMissingWord(text))) return;
    const CellKind kind = is_string ? CellKind::kText : KindOf(text);
    const auto is_one_of = [&](CellKind a, CellKind b) {
      return (kind == a && kind_ == b) || (kind == b && kind_ == a);
    };
    kind_ = kind_ == CellKind::kUnknown || kind_ == kind     ? kind
            : is_one_of(CellKind::kInteger, CellKind::kReal) ? CellKind::kReal
            : is_one_of(CellKind::kDate, CellKind::kTime)    ? CellKind::kTime
                                                             : CellKind::kText;
  }

  void Conclude(const TableFormat& output) const {
    raw::CellType& type = column_.cell_type;
    type.kind = kind_ == CellKind::kUnknown ? CellKind::kText : kind_;
    type.places = static_cast<uint8_t>(std::min(places_, kMostDecimalDigits));
    // JSON's numbers have any length.
    if (kind_ == CellKind::kReal && !fits_double_ && !output.holds_rows) {
      type.kind =
          whole_digits_ + places_ <= kMostDecimalDigits ? CellKind::kDecimal : CellKind::kText;
    }
    type.decimal_comma =
        mark_ == ',' && (type.kind == CellKind::kReal || type.kind == CellKind::kDecimal);
  }

 private:
  // Only the plain forms count, since 007, +47 and $5 would not be written as they were.
  CellKind KindOf(std::string_view padded) {
    if (ShortNumber seconds; moments_(padded, seconds)) {
      places_ = std::max(places_, static_cast<int>(seconds.places));
      constexpr size_t kDateSize = 10;
      const bool has_zone = padded.find_first_of("Z+-", kDateSize) != std::string_view::npos;
      return padded.size() == kDateSize ? CellKind::kDate
             : has_zone                 ? CellKind::kZonedTime
                                        : CellKind::kTime;
    }
    if (IsLetter(padded[0])) {
      constexpr std::array<std::string_view, 6> kTruths = {"true",  "false", "True",
                                                           "False", "TRUE",  "FALSE"};
      return std::ranges::count(kTruths, padded) != 0 ? CellKind::kBool : CellKind::kText;
    }
    text_ = padded;
    if (mark_ == ',' && text_.find('.') != std::string::npos) return CellKind::kText;
    std::ranges::replace(text_, mark_, '.');
    return json::EndOfNumber(text_.c_str()) == text_.c_str() + text_.size() ? KindOfNumber()
                                                                            : CellKind::kText;
  }

  CellKind KindOfNumber() {
    const std::optional<Number> number = ParseNumber(text_, '.', scratch_);
    if (!number) return CellKind::kText;
    constexpr size_t kSureDigits = 15;
    const bool is_short = number->digits.size() <= kSureDigits && std::abs(number->exponent) < 200;
    fits_double_ = fits_double_ && (is_short || FitsDouble(text_, *number));
    places_ = std::max(places_, -number->exponent);
    whole_digits_ =
        std::max(whole_digits_, static_cast<int64_t>(number->digits.size()) + number->exponent);
    int64_t whole = 0;
    const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), whole);
    return error == std::errc() && end == text_.data() + text_.size() ? CellKind::kInteger
                                                                      : CellKind::kReal;
  }

  Column& column_;
  char mark_;
  CellKind kind_ = CellKind::kUnknown;
  int places_ = 0;
  int64_t whole_digits_ = 0;
  bool fits_double_ = true;
  IsoMomentParser moments_;
  std::string text_;
  std::string scratch_;
};

}  // namespace

void SurveyTypes(const Table& table, const std::vector<Layout>& layouts,
                 const TableOptions& options, const TableFormat& output,
                 std::vector<ChosenColumn>& columns) {
  const bool has_comma =
      options.mark ? options.mark == DecimalMark::kComma : layouts[0].dialect.delimiter == ';';
  std::vector<std::pair<uint32_t, Survey>> surveys;
  for (auto& [request, column] : columns) {
    const CellKind kind = column.cell_type.kind;
    if (!request.written || request.bucket != raw::TimeUnit::kNone ||
        (kind != CellKind::kUnknown && (kind != CellKind::kJson || output.holds_rows)))
      continue;
    surveys.emplace_back(column.cell, Survey(column, has_comma && kind != CellKind::kJson));
  }
  if (surveys.empty()) return;
  ScanRows(table, layouts, options.memory, [&](const ScannedRow& row) {
    bool is_open = false;
    for (auto& [cell, survey] : surveys) {
      if (survey.IsText()) continue;
      survey.See(row.cells[cell].View());
      is_open = true;
    }
    return is_open;
  });
  for (const auto& [cell, survey] : surveys) survey.Conclude(output);
}

}  // namespace faro
