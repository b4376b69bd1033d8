#include "formats/values/typed_cell.h"

#include <fmt/format.h>

#include <utility>

#include "common/text/text.h"
#include "formats/values/missing.h"

namespace faro {
namespace {

struct Scaled {
  std::optional<uint64_t> magnitude;  // Of the whole part, if it fits.
  bool has_fraction = false;
};

// Of number × 10^places.
Scaled Scale(const Number& number, int32_t places) {
  const int64_t shift = int64_t{number.exponent} + places;
  const size_t dropped =
      std::min(number.digits.size(), static_cast<size_t>(std::max<int64_t>(-shift, 0)));
  const std::string_view whole = number.digits.substr(0, number.digits.size() - dropped);
  Scaled scaled{{}, number.digits.find_first_not_of('0', whole.size()) != std::string_view::npos};
  uint64_t value = 0;
  if (!whole.empty() && std::from_chars(whole.begin(), whole.end(), value).ec != std::errc())
    return scaled;
  for (int64_t zeros = shift; zeros > 0 && value != 0; --zeros) {
    if (__builtin_mul_overflow(value, 10, &value)) return scaled;
  }
  scaled.magnitude = value;
  return scaled;
}

[[noreturn]] void RefuseCell(const Column& column, std::string_view cell, std::string_view why) {
  throw BadRecord(fmt::format("{} {}", Cite(column, IsBinary(column) ? cell : Trim(cell)), why));
}

uint64_t AsInteger(const Number& number, const raw::ColumnRequest& request, const Column& column,
                   std::string_view cell) {
  const auto [magnitude, has_fraction] = Scale(number, 0);
  if (has_fraction) RefuseCell(column, cell, "is not a whole number");
  if (!magnitude ||
      *magnitude > (number.negative ? -static_cast<uint64_t>(request.least) : request.most)) {
    RefuseCell(column, cell,
               fmt::format("is out of range ({} to {})", request.least, request.most));
  }
  return number.negative ? -*magnitude : *magnitude;
}

uint64_t AsReal(const Number& number, const Column& column, std::string_view cell) {
  const std::string text =
      fmt::format("{}0{}e{}", number.negative ? "-" : "", number.digits, number.exponent);
  double real = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), real).ec != std::errc()) {
    RefuseCell(column, cell, "is out of range");
  }
  return std::bit_cast<uint64_t>(real);
}

// Rounded towards the past. A year has four digits at most, so it fits.
uint64_t AsMicroseconds(const Number& seconds) {
  const auto [magnitude, has_fraction] = Scale(seconds, 6);
  return seconds.negative ? -*magnitude - (has_fraction ? 1 : 0) : *magnitude;
}

uint64_t AsBool(const Column& column, std::string_view cell) {
  const std::string word = Fold(cell);
  if (word == "true" || word == "yes" || word == "t" || word == "y" || word == "1") return 1;
  if (word == "false" || word == "no" || word == "f" || word == "n" || word == "0") return 0;
  RefuseCell(column, cell, "is neither true nor false");
}

// Nothing where the general way has to decide.
std::optional<uint64_t> ReadQuickly(const raw::ColumnRequest& request, const Column& column,
                                    std::string_view cell) {
  using enum raw::ColumnRequest::Form;
  ShortNumber number;
  if (request.form == kBool || !ReadShort(column, cell, number)) return std::nullopt;
  const auto [units, places] = number;
  if (request.form == kInteger) {
    if (places == 0 && units >= request.least && std::cmp_less_equal(units, request.most))
      return units;
  } else if (request.form == kMicroseconds) {
    if (places <= 6) return units * kPowersOfTen[6 - places];
  } else if (units != 0 && std::abs(units) < int64_t{1} << 53) {
    // Both are exact as doubles, so their quotient is rounded once.
    return std::bit_cast<uint64_t>(static_cast<double>(units) /
                                   static_cast<double>(kPowersOfTen[places]));
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> ReadTypedCell(CellReader& reader, const raw::ColumnRequest& request,
                                      const Column& column, std::string_view cell) {
  using enum raw::ColumnRequest::Form;
  if (const auto quick = ReadQuickly(request, column, cell)) return quick;
  const std::string_view text = IsBinary(column) && !cell.empty() ? "NaN" : Trim(cell);
  if (IsBinary(column) ? IsMissing(column, Cell::Of(cell)) : text.empty() || IsMissingWord(text)) {
    if (request.may_be_empty) return std::nullopt;
    throw BadRecord(fmt::format(
        "the cell in column {} is {}; if that is allowed, make its field a std::optional",
        column.name, text.empty() ? "empty" : text));
  }
  if (request.form == kBool) return AsBool(column, cell);
  const Number number = *reader.Read(column, cell);
  if (request.form == kInteger) return AsInteger(number, request, column, cell);
  return request.form == kReal ? AsReal(number, column, cell) : AsMicroseconds(number);
}

}  // namespace faro
