#include "formats/tables/value_types.h"

#include <fmt/format.h>

#include <charconv>
#include <deque>

#include "formats/columns/json_values.h"
#include "formats/columns/widening.h"
#include "formats/tables/scan.h"
#include "formats/values/cell_kind.h"

namespace faro {
namespace {

using Typing = raw::ColumnRequest::Typing;

constexpr size_t kMostStructFields = 1000;  // An object with more is likely a map.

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

bool FitsInteger(std::string_view text) {
  int64_t whole = 0;
  return std::from_chars(text.begin(), text.end(), whole).ec != std::errc::result_out_of_range;
}

// NOLINTBEGIN(misc-no-recursion): JSON's depth is limited.
// Nothing if its parts have no one type, as in [1, "a"], or if a number is too long for its own.
std::optional<CellType> TypeOfJson(const JsonValue& value) {
  using enum JsonValue::Kind;
  CellType type{.form = CellForm::kText, .name = std::string(value.key)};
  if (value.kind == kString) type.kind = CellKind::kText;
  if (value.kind == kScalar) {
    type.kind = ParseTruth(value.text)                                   ? CellKind::kBool
                : value.text.find_first_of(".eEnN") != std::string::npos ? CellKind::kReal
                                                                         : CellKind::kInteger;
    if (type.kind == CellKind::kInteger && !FitsInteger(value.text)) return std::nullopt;
  }
  if (value.kind != kArray && value.kind != kObject) return type;
  type.kind = value.kind == kArray ? CellKind::kList : CellKind::kStruct;
  if (value.kind == kArray) type.children.push_back({.form = CellForm::kText});
  if (value.kind == kObject && value.members.size() > kMostStructFields) return std::nullopt;
  for (const JsonValue& member : value.members) {
    std::optional<CellType> own = TypeOfJson(member);
    if (own && value.kind == kArray) own = WiderType(type.children[0], *own);
    if (!own) return std::nullopt;
    if (value.kind == kArray) type.children.clear();
    if (value.kind == kArray || value.Find(member.key) == &member) type.children.push_back(*own);
  }
  return type;
}

// Parquet has no struct without a field.
bool CanBeStored(const CellType& type) {
  return (type.kind != CellKind::kStruct ||
          (!type.children.empty() && type.children.size() <= kMostStructFields)) &&
         std::ranges::all_of(type.children, CanBeStored);
}
// NOLINTEND(misc-no-recursion)

// What the values of one column have shown.
class TypeCounts {
 public:
  explicit TypeCounts(ChosenColumn& chosen)
      : column_(chosen.column),
        typing_(chosen.request.typing),
        given_(chosen.request.given_kind),
        is_stored_(typing_ >= Typing::kStored) {}

  bool WantsMore(bool in_sample) const {
    // In a file, a given kind counts only if it holds the values as they are written.
    if (given_ != CellKind::kUnknown && !is_stored_) {
      return given_ == CellKind::kDecimal ? typing_ == Typing::kExact
                                          : given_ == CellKind::kTime && in_sample;
    }
    if (kind_ == CellKind::kText) return false;
    return in_sample || typing_ != Typing::kSample ||
           (kind_ == CellKind::kUnknown && !IsReadAsText(column_.type));
  }

  void See(const ScannedRow& row, Cell cell) try {
    const CellKind own = KindOfCell(reader_, column_, cell, is_stored_);
    if (own == CellKind::kJson || (kind_ == CellKind::kJson && own != CellKind::kUnknown))
      return SeeJson(own, cell);
    const std::string_view text = Trim(cell.View());
    if (IsNumeric(own)) SeeNumber(own, text);
    if (ShortNumber seconds; IsTimestamp(own) && moments_(text, seconds))
      places_ = std::max(places_, static_cast<int>(seconds.places));
    // A file has no way to say that only some of its times have a zone.
    const bool mixes_clocks = is_stored_ && HasDate(own) && HasDate(kind_) &&
                              (own == CellKind::kZonedTime) != (kind_ == CellKind::kZonedTime);
    kind_ = mixes_clocks ? CellKind::kText : WiderKind(kind_, own);
  } catch (const Error& error) {
    if (typing_ != Typing::kSample) kind_ = CellKind::kText;
    if (!ambiguity_ && reader_.ReadBothWays(column_.type, Trim(cell.View()), column_).Differ()) {
      ambiguity_ = {fmt::format("a column was taken as text, since {}", error.what()),
                    "if it is text, give --types " + ShellQuote(column_.name + "=str"),
                    row.file->path, row.offset};
    }
  }

  void Conclude(Findings& findings) const {
    CellType& type = column_.value_type;
    type = {.kind = NarrowestKind(), .form = column_.cell_type.form};
    if (kind_ == CellKind::kJson && typing_ != Typing::kSample) {
      if (nested_ && CanBeStored(*nested_)) type = *nested_;
      type.form = CellForm::kJson;
    }
    const bool keeps_zone = given_ == CellKind::kTime && kind_ == CellKind::kZonedTime;
    if (given_ != CellKind::kUnknown && !keeps_zone &&
        (!is_stored_ || WiderKind(type.kind, given_) == given_))
      type = {.kind = given_, .form = type.form};
    if (type.kind == CellKind::kDecimal || IsTimestamp(type.kind))
      type.places = static_cast<uint8_t>(std::min<int>(places_, kUsualPrecision));
    type.decimal_comma = column_.mark == DecimalMark::kComma && IsNumeric(type.kind);
    if (ambiguity_ && type.kind == CellKind::kText && given_ == CellKind::kUnknown)
      findings.doubts.push_back(*ambiguity_);
  }

 private:
  CellKind NarrowestKind() const {
    if (kind_ == CellKind::kUnknown) return CellKind::kText;
    // Python's integers have any length, and so have JSON's numbers.
    if (typing_ < Typing::kExact || typing_ == Typing::kStoredAsJson || !IsNumeric(kind_))
      return kind_;
    if (!is_stored_) return kind_ == CellKind::kInteger && !fits_integer_ ? CellKind::kText : kind_;
    if (kind_ == CellKind::kInteger && fits_integer_) return kind_;
    if (fits_double_) return CellKind::kReal;
    return whole_digits_ + places_ <= kUsualPrecision ? CellKind::kDecimal : CellKind::kText;
  }

  void SeeNumber(CellKind own, std::string_view text) {
    constexpr size_t kSureDigits = 15;
    const char mark = column_.mark == DecimalMark::kComma ? ',' : '.';
    if (ShortNumber number; text.size() <= kSureDigits && ParseShortNumber(text, mark, number)) {
      places_ = std::max(places_, static_cast<int>(number.places));
      whole_digits_ = std::max(whole_digits_, std::ssize(text) - number.places);
      return;
    }
    const std::optional<Number> number =
        is_stored_ ? ParseNumber(text, mark, scratch_) : reader_.Read(column_, text);
    if (!number || text.ends_with("Infinity")) return;
    std::string with_point(text);
    std::ranges::replace(with_point, mark, '.');
    const bool is_short = number->digits.size() <= kSureDigits && std::abs(number->exponent) < 200;
    fits_double_ = fits_double_ && (is_short || FitsDouble(with_point, *number));
    fits_integer_ = fits_integer_ && (own != CellKind::kInteger || FitsInteger(text));
    places_ = std::max(places_, -number->exponent);
    whole_digits_ = std::max(whole_digits_, std::ssize(number->digits) + number->exponent);
  }

  void SeeJson(CellKind own, Cell cell) {
    const bool is_first = std::exchange(kind_, CellKind::kJson) == CellKind::kUnknown;
    if (own != CellKind::kJson) nested_.reset();
    if (typing_ == Typing::kSample || (!is_first && !nested_)) return;
    const std::optional<CellType> type = TypeOfJson(ParseJson(cell.View()));
    nested_ = is_first || !type ? type : WiderType(*nested_, *type);
  }

  Column& column_;
  Typing typing_;
  CellKind given_;
  bool is_stored_;
  CellKind kind_ = CellKind::kUnknown;
  std::optional<CellType> nested_;  // While the arrays or objects have one type.
  int places_ = 0;
  int64_t whole_digits_ = 0;
  bool fits_integer_ = true;
  bool fits_double_ = true;
  std::optional<InferenceWarning> ambiguity_;  // Of the first value that only a flag could settle.
  CellReader reader_;
  IsoMomentParser moments_;
  std::string scratch_;
};

}  // namespace

void InferValueTypes(const Table& table, const TableOptions& options,
                     std::vector<ChosenColumn>& columns, Findings& findings) {
  std::deque<TypeCounts> all;
  std::vector<ChosenColumn> scanned;
  for (ChosenColumn& chosen : columns) {
    Column& column = chosen.column;
    const Typing typing = chosen.request.typing;
    if (typing == Typing::kNone) continue;
    if (IsDeclared(column.cell_type) || column.cell_type.kind == CellKind::kRow ||
        (typing == Typing::kStoredAsJson && column.cell_type.form == CellForm::kJson)) {
      column.value_type = column.cell_type;
      continue;
    }
    if (IsReadAsText(column.type) && column.cell_type.form != CellForm::kJson) {
      const bool has_semicolons = table.Files()[0].shape.dialect.delimiter == ';';
      column.mark =
          options.mark.value_or(has_semicolons ? DecimalMark::kComma : DecimalMark::kPoint);
    }
    all.emplace_back(chosen);
    scanned.push_back(chosen);
  }
  uint64_t seen = 0;
  const auto is_open = [&] {
    return std::ranges::any_of(
        all, [&](const TypeCounts& counts) { return counts.WantsMore(seen < kRowsForTypes); });
  };
  if (is_open()) {
    ScanRows(table, std::move(scanned), options.memory, [&](const ScannedRow& row) {
      for (size_t i = 0; i < all.size(); ++i) {
        if (all[i].WantsMore(seen < kRowsForTypes)) all[i].See(row, row.cells[i]);
      }
      ++seen;
      return is_open();
    });
  }
  for (const TypeCounts& counts : all) counts.Conclude(findings);
}

}  // namespace faro
