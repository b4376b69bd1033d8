#include "formats/columns/binary_numbers.h"

#include <cmath>

#include "formats/columns/value_text.h"
#include "formats/values/short_numbers.h"

namespace faro {
namespace {

constexpr ShortNumber kLongNumber{0, kNotShort};
constexpr int64_t kMostUnits = kPowersOfTen[ShortNumber::kMostDigits];

ShortNumber IfShort(__int128_t units, uint32_t places) {
  return units < kMostUnits && units > -kMostUnits && places <= ShortNumber::kMostDigits
             ? ShortNumber{static_cast<int64_t>(units), places}
             : kLongNumber;
}

[[gnu::always_inline]] inline ShortNumber WithoutEndingZeros(ShortNumber number, uint32_t least) {
  for (; number.places >= least + 3 && number.units % 1000 == 0; number.places -= 3)
    number.units /= 1000;
  for (; number.places > least && number.units % 10 == 0; --number.places) number.units /= 10;
  return number;
}

[[gnu::noinline]] ShortNumber ByPrinting(const CellType& type, const char* value) {
  std::array<char, kLongestValueText + raw::kPadding> text{};
  ShortNumber number;
  return ParseShortNumber({text.data(), PrintValue(text.data(), type, value)}, '.', number)
             ? number
             : kLongNumber;
}

// No two decimals of up to 15 digits are one double, so any that gives it back is its shortest.
[[gnu::always_inline]] inline ShortNumber OfDouble(const CellType& type, const char* value) {
  constexpr double kScale = 1e6;
  if (const auto real = detail::Load<double>(value); std::abs(real) < 1e9) {
    const auto units = static_cast<int64_t>(real * kScale + std::copysign(0.5, real));
    if (static_cast<double>(units) / kScale == real) return WithoutEndingZeros({units, 6}, 1);
  }
  return ByPrinting(type, value);
}

ShortNumber OfDecimal(const char* value, size_t size, uint32_t places) {
  const auto low = detail::Load<__int128_t>(value);
  if (size > sizeof low && detail::Load<__int128_t>(value + sizeof low) != (low < 0 ? -1 : 0))
    return kLongNumber;
  return IfShort(low, places);
}

ShortNumber OfTicks(int64_t ticks, uint32_t places) {
  constexpr int64_t kMostTicks = 9 * kMostUnits;
  return ticks < kMostTicks && ticks > -kMostTicks ? WithoutEndingZeros({ticks, places}, 0)
                                                   : kLongNumber;
}

}  // namespace

void ReadShortBinaries(const CellType& type, const Cell* cells, size_t stride,
                       std::span<ShortNumber> numbers) {
  const auto each = [&](auto read) {
    for (ShortNumber& number : numbers) {
      number = cells->size != 0 ? read(cells->data) : kLongNumber;
      cells += stride;
    }
  };
  const size_t size = ValueSize(type);
  const uint32_t places = type.places;
  if (type.kind == CellKind::kInteger && size == sizeof(int64_t) && !type.is_unsigned) {
    each([](const char* value) { return IfShort(detail::Load<int64_t>(value), 0); });
  } else if (type.kind == CellKind::kInteger) {
    each([&](const char* value) { return IfShort(LoadInteger(value, size, type.is_unsigned), 0); });
  } else if (type.kind == CellKind::kReal && size == sizeof(double)) {
    each([&](const char* value) { return OfDouble(type, value); });
  } else if (type.kind == CellKind::kReal) {
    each([&](const char* value) { return ByPrinting(type, value); });
  } else if (type.kind == CellKind::kDecimal) {
    each([=](const char* value) { return OfDecimal(value, size, places); });
  } else if (type.kind == CellKind::kDate) {
    each([](const char* value) { return ShortNumber{86'400L * detail::Load<int32_t>(value), 0}; });
  } else {
    each([=](const char* value) {
      return OfTicks(static_cast<int64_t>(LoadInteger(value, size, false)), places);
    });
  }
}

std::optional<Number> ReadBinary(const CellType& type, std::string_view cell,
                                 std::string& scratch) {
  // A time is printed as the decimal that counts its seconds.
  const CellType as_number{.kind = CellKind::kDuration, .size = type.size, .places = type.places};
  std::array<char, kLongestValueText> text{};
  char* const end =
      type.kind == CellKind::kDate
          ? raw::FormatNumber(text.data(), 86'400L * detail::Load<int32_t>(cell.data()))
          : PrintValue(text.data(), CountsSeconds(type.kind) ? as_number : type, cell.data());
  std::string borrowed;
  std::optional<Number> number = ParseNumber({text.data(), end}, '.', borrowed);
  if (number) number->digits = scratch = number->digits;
  return number;
}

}  // namespace faro
