#include "formats/tables/type_counts.h"

#include <fmt/format.h>

#include <charconv>

#include "formats/columns/json_values.h"
#include "formats/columns/widening.h"
#include "formats/values/cell_kind.h"
#include "formats/values/short_numbers.h"

namespace faro {
namespace {

using Typing = raw::ColumnRequest::Typing;

constexpr size_t kSureDigits = 15;          // A double holds any number with as many.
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

}  // namespace

TypeCounts::TypeCounts(const ChosenColumn& chosen, TypeEvidence evidence)
    : column_(chosen.column),
      typing_(chosen.request.typing),
      given_(chosen.request.given_kind),
      is_stored_(typing_ >= Typing::kStored),
      seen_(std::move(evidence)) {}

bool TypeCounts::WantsMore(bool in_sample) const {
  // In a file, a given kind counts only if it holds the values as they are written.
  if (given_ != CellKind::kUnknown && !is_stored_) {
    return given_ == CellKind::kDecimal ? typing_ == Typing::kExact
                                        : given_ == CellKind::kTime && in_sample;
  }
  if (seen_.kind == CellKind::kText) return false;
  return in_sample || typing_ > Typing::kSample ||
         (seen_.kind == CellKind::kUnknown && !IsReadAsText(column_.type));
}

void TypeCounts::See(Cell cell) try {
  const CellKind own = KindOfCell(reader_, column_, cell, is_stored_);
  if (own == CellKind::kJson || (seen_.kind == CellKind::kJson && own != CellKind::kUnknown))
    return SeeJson(own, cell);
  const std::string_view text = Trim(cell.View());
  if (IsNumeric(own)) SeeNumber(own, text);
  if (ShortNumber seconds; IsTimestamp(own) && moments_(text, seconds))
    seen_.places = std::max(seen_.places, static_cast<int>(seconds.places));
  // A file has no way to say that only some of its times have a zone.
  const bool mixes_clocks = is_stored_ && HasDate(own) && HasDate(seen_.kind) &&
                            (own == CellKind::kZonedTime) != (seen_.kind == CellKind::kZonedTime);
  seen_.kind = mixes_clocks ? CellKind::kText : WiderKind(seen_.kind, own);
} catch (const Error& error) {
  if (typing_ > Typing::kSample) seen_.kind = CellKind::kText;
  if (!ambiguity_ && reader_.ReadBothWays(column_.type, Trim(cell.View()), column_).Differ()) {
    ambiguity_ = {fmt::format("a column was taken as text, since {}", error.what()),
                  "if it is text, give --types " + ShellQuote(column_.name + "=str")};
  }
}

void TypeCounts::FindNews(const Cell* cells, size_t stride, std::span<uint8_t> is_news) const {
  std::array<ShortNumber, raw::kBatchRecords> room;
  const std::span values = std::span(room).first(is_news.size());
  const auto flag_all_but = [&](auto is_like_the_others) {
    const bool are_json_texts =
        column_.cell_type.form == CellForm::kJson && column_.cell_type.kind == CellKind::kText;
    for (size_t i = 0; i < values.size(); ++i) {
      const Cell cell = cells[i * stride];
      is_news[i] = !cell.IsNull() && (are_json_texts || cell.kind != CellKind::kUnknown ||
                                      values[i].places > static_cast<uint32_t>(seen_.places) ||
                                      !is_like_the_others(cell.View(), values[i]));
    }
  };
  const bool are_plain = is_stored_ || IsReadAsText(column_.type);
  if (are_plain && IsNumeric(seen_.kind)) {
    ParseShortNumbers(cells, stride, Mark(), values);
    flag_all_but([this](std::string_view text, ShortNumber number) {
      const bool is_whole = seen_.kind == CellKind::kInteger;
      const bool is_exact =
          (is_whole && seen_.fits_integer) ||
          (seen_.fits_double ? text.size() <= kSureDigits
                             : std::ssize(text) - number.places <= seen_.whole_digits);
      return is_exact && (number.places == 0 || !is_whole) &&
             !HasLeadingZero(text.substr(text[0] == '-' ? 1 : 0));
    });
  } else if (are_plain && HasDate(seen_.kind)) {
    ParseIsoMoments(cells, stride, values);
    flag_all_but([this](std::string_view text, ShortNumber /*seconds*/) {
      return KindOfMoment(text) == seen_.kind && !HasLeadingZero(text);
    });
  } else {
    for (size_t i = 0; i < is_news.size(); ++i) is_news[i] = !cells[i * stride].IsNull();
  }
}

CellType TypeCounts::Type() const {
  CellType type{.kind = NarrowestKind(), .form = column_.cell_type.form};
  if (seen_.kind == CellKind::kJson && typing_ != Typing::kSample) {
    if (seen_.nested && CanBeStored(*seen_.nested)) type = *seen_.nested;
    type.form = CellForm::kJson;
  }
  const bool keeps_zone = given_ == CellKind::kTime && seen_.kind == CellKind::kZonedTime;
  if (given_ != CellKind::kUnknown && !keeps_zone &&
      (!is_stored_ || WiderKind(type.kind, given_) == given_))
    type = {.kind = given_, .form = type.form};
  if (type.kind == CellKind::kDecimal || IsTimestamp(type.kind))
    type.places = static_cast<uint8_t>(std::min<int>(seen_.places, kUsualPrecision));
  type.decimal_comma = column_.mark == DecimalMark::kComma && IsNumeric(type.kind);
  return type;
}

CellKind TypeCounts::NarrowestKind() const {
  const CellKind kind = seen_.kind;
  if (kind == CellKind::kUnknown) return CellKind::kText;
  if (typing_ == Typing::kOperand && IsNumeric(kind)) {
    const bool is_float = seen_.places > kUsualPrecision || seen_.whole_digits > kUsualPrecision ||
                          (seen_.has_float_digits && seen_.fits_double);
    return is_float                                           ? CellKind::kReal
           : kind == CellKind::kInteger && seen_.fits_integer ? kind
                                                              : CellKind::kDecimal;
  }
  // Python's integers have any length, and so have JSON's numbers.
  if (typing_ < Typing::kExact || typing_ == Typing::kStoredAsJson || !IsNumeric(kind)) return kind;
  if (!is_stored_)
    return kind == CellKind::kInteger && !seen_.fits_integer ? CellKind::kText : kind;
  if (kind == CellKind::kInteger && seen_.fits_integer) return kind;
  if (seen_.fits_double) return CellKind::kReal;
  return seen_.whole_digits + seen_.places <= kUsualPrecision ? CellKind::kDecimal
                                                              : CellKind::kText;
}

void TypeCounts::SeeNumber(CellKind own, std::string_view text) {
  if (ShortNumber number; text.size() <= kSureDigits && ParseShortNumber(text, Mark(), number)) {
    seen_.places = std::max(seen_.places, static_cast<int>(number.places));
    seen_.whole_digits = std::max(seen_.whole_digits, std::ssize(text) - number.places);
    return;
  }
  const std::optional<Number> number =
      is_stored_ ? ParseNumber(text, Mark(), scratch_) : reader_.Read(column_, text);
  if (!number || text.ends_with("Infinity")) {
    seen_.has_float_digits = true;
    return;
  }
  seen_.has_float_digits =
      seen_.has_float_digits || text.find_first_of("eE") != std::string_view::npos ||
      (own != CellKind::kInteger && number->digits.size() > kSureDigits && number->exponent < -4);
  std::string with_point(text);
  std::ranges::replace(with_point, Mark(), '.');
  const bool is_short = number->digits.size() <= kSureDigits && std::abs(number->exponent) < 200;
  seen_.fits_double = seen_.fits_double && (is_short || FitsDouble(with_point, *number));
  seen_.fits_integer = seen_.fits_integer && (own != CellKind::kInteger || FitsInteger(text));
  seen_.places = std::max(seen_.places, -number->exponent);
  seen_.whole_digits = std::max(seen_.whole_digits, std::ssize(number->digits) + number->exponent);
}

void TypeCounts::SeeJson(CellKind own, Cell cell) {
  std::optional<CellType>& nested = seen_.nested;
  const bool is_first = std::exchange(seen_.kind, CellKind::kJson) == CellKind::kUnknown;
  if (own != CellKind::kJson) nested.reset();
  if (typing_ == Typing::kSample || (!is_first && !nested)) return;
  const std::optional<CellType> type = TypeOfJson(ParseJson(cell.View()));
  nested = is_first || !type ? type : WiderType(*nested, *type);
}

}  // namespace faro
