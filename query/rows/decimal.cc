#include "query/rows/decimal.h"

#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>

namespace faro::query {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

constexpr int32_t kMorePlacesInMean = 12;
constexpr size_t kDigitsPerWord = 18;

Integer PowerOfTen(int32_t exponent) { return pow(Integer(10), static_cast<unsigned>(exponent)); }

// Halves, so that a very long number does not take quadratic time.
Integer Magnitude(std::string_view digits) {
  if (digits.size() <= kDigitsPerWord) {
    uint64_t word = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), word);
    return word;
  }
  const size_t low = digits.size() / 2;
  return Magnitude(digits.substr(0, digits.size() - low)) * PowerOfTen(static_cast<int32_t>(low)) +
         Magnitude(digits.substr(digits.size() - low));
}

// The operand has a value. The result may borrow from `digits`.
Number AsNumber(const Operand& operand, std::string& digits) {
  const auto* number = std::get_if<ShortNumber>(&operand);
  return number != nullptr ? Lengthen(*number, digits) : std::get<Number>(operand);
}

Operand OperandOf(const Integer& units, int32_t exponent, std::string& digits) {
  digits = units.is_zero() ? "" : Integer(abs(units)).str();
  return Number{digits, exponent, units.sign() < 0};
}

}  // namespace

Operand ShortSum::AsOperand(std::string& digits) const {
  if (units == static_cast<int64_t>(units)) return ShortNumber{static_cast<int64_t>(units), places};
  return OperandOf(Integer(__int128_t{units}), -static_cast<int32_t>(places), digits);
}

// units × 10^exponent, where the exponent is never positive.
struct Decimal::Long {
  Integer units;
  int32_t exponent = 0;

  // Makes room for the number's places, and returns its magnitude in our units.
  Integer Align(const Number& number) {
    if (number.exponent < exponent) {
      if (!units.is_zero()) units *= PowerOfTen(exponent - number.exponent);
      exponent = number.exponent;
    }
    Integer magnitude = Magnitude(number.digits);
    if (number.exponent > exponent) magnitude *= PowerOfTen(number.exponent - exponent);
    return magnitude;
  }
};

Decimal::Decimal() : long_(std::make_unique<Long>()) {}
Decimal::Decimal(Decimal&&) noexcept = default;
Decimal& Decimal::operator=(Decimal&&) noexcept = default;
Decimal::~Decimal() = default;

Decimal::Long& Decimal::Lengthened() {
  if (!std::exchange(is_long_, true))
    *long_ = {__int128_t{short_.units}, -static_cast<int32_t>(short_.places)};
  return *long_;
}

void Decimal::AddLong(const Operand& operand, int sign) {
  const Number number = AsNumber(operand, text_);
  const Integer magnitude = Lengthened().Align(number);
  long_->units += number.negative == (sign < 0) ? magnitude : -magnitude;
}

void Decimal::DivideBy(uint64_t count) {
  if (FitsWord() && short_.places + kMorePlacesInMean <= ShortNumber::kMostDigits) {
    const __int128_t doubled = 2 * short_.units * kPowersOfTen[kMorePlacesInMean];
    const __int128_t divisor = count;
    short_ = {(doubled + (doubled < 0 ? -divisor : divisor)) / (2 * divisor),
              short_.places + kMorePlacesInMean};
  } else {
    auto& [units, exponent] = Lengthened();
    const Integer doubled = 2 * units * PowerOfTen(kMorePlacesInMean);
    units = (doubled + units.sign() * Integer(count)) / (2 * Integer(count));
    exponent -= kMorePlacesInMean;
  }
  DropEndingZeros();
}

void Decimal::TakeRootOfShare(uint64_t a, uint64_t b) {
  auto& [units, exponent] = Lengthened();
  const int32_t places = (1 - exponent) / 2 + kMorePlacesInMean;
  const Integer doubled = sqrt(4 * units * PowerOfTen(2 * places + exponent) / (Integer(a) * b));
  *long_ = {(doubled + 1) / 2, -places};
  DropEndingZeros();
}

void Decimal::Multiply(const Operand& factor) {
  const auto* number = std::get_if<ShortNumber>(&factor);
  if (number != nullptr && FitsWord() &&
      short_.places + number->places <= ShortNumber::kMostDigits) {
    short_ = {short_.units * number->units, short_.places + number->places};
    return;
  }
  Long other;
  const Number lengthened = AsNumber(factor, text_);
  const Integer magnitude = other.Align(lengthened);
  Lengthened().units *= lengthened.negative ? -magnitude : magnitude;
  long_->exponent += other.exponent;
}

void Decimal::DropEndingZeros() {
  if (is_long_) {
    for (; long_->exponent < 0 && long_->units % 10 == 0; ++long_->exponent) long_->units /= 10;
  } else if (FitsWord()) {
    auto units = static_cast<int64_t>(short_.units);
    for (; short_.places > 0 && units % 10 == 0; --short_.places) units /= 10;
    short_.units = units;
  } else {
    for (; short_.places > 0 && short_.units % 10 == 0; --short_.places) short_.units /= 10;
  }
}

bool Decimal::Exceeds(const Operand& limit) {
  Long copy = Lengthened();
  const Integer magnitude = copy.Align(AsNumber(limit, text_));
  return abs(copy.units) > magnitude;
}

Operand Decimal::AsOperand() {
  return is_long_ ? OperandOf(long_->units, long_->exponent, text_) : short_.AsOperand(text_);
}

std::string_view Decimal::Format(char decimal_mark) {
  const Number number = AsNumber(AsOperand(), text_);
  const auto places = static_cast<size_t>(-number.exponent);
  const size_t sign = number.negative ? 1 : 0;
  if (number.negative && !text_.starts_with('-')) text_.insert(0, 1, '-');
  if (number.digits.size() <= places) text_.insert(sign, places + 1 - number.digits.size(), '0');
  if (places != 0) text_.insert(text_.size() - places, 1, decimal_mark);
  return text_;
}

}  // namespace faro::query
