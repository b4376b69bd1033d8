#include "master/simulation/profile.h"

#include <cmath>

namespace faro::simulation {
namespace {

constexpr int kBitsOfFraction = 40;

}  // namespace

// Squaring a number doubles its logarithm, which brings the next bit of that before the point.
double Log2(double number) {
  int exponent = 0;
  double rest = 2 * std::frexp(number, &exponent);
  double log = exponent - 1;
  for (int bit = 1; bit <= kBitsOfFraction; ++bit) {
    rest *= rest;
    if (rest < 2) continue;
    rest /= 2;
    log += std::ldexp(1, -bit);
  }
  return log;
}

double Exp2(double power) {
  const double whole = std::floor(power);
  double fraction = power - whole;
  double product = 1;
  double root = 2;
  for (int bit = 1; bit <= kBitsOfFraction; ++bit) {
    root = std::sqrt(root);
    fraction *= 2;
    if (fraction < 1) continue;
    fraction -= 1;
    product *= root;
  }
  return std::ldexp(product, static_cast<int>(whole));
}

namespace {

// How many different keys a sample has, up to a factor, if their rates have a gamma distribution.
// That is Fisher's model of unseen species. A large `shape` is for a fixed set of equally likely
// keys, and a negative one for a vocabulary that never stops growing.
struct KeyCurve {
  double At(double times) const { return std::abs(1 - Exp2(-shape * Log2(1 + scale * times))); }
  double GrowthUpTo(double times) const { return Log2(At(times) / At(times / 4)) / 2; }

  double shape;
  double scale;
};

// Where `is_below` stops holding.
double Bisect(double low, double high, auto is_below) {
  for (int i = 0; i < 22; ++i) {
    const double middle = (low + high) / 2;
    (is_below(middle) ? low : high) = middle;
  }
  return (low + high) / 2;
}

KeyCurve FitKeyCurve(double growth, double earlier_growth) {
  const auto with_shape = [growth](double wanted) {
    const double shape = std::abs(wanted) < 1e-3 ? 1e-3 : wanted;
    return KeyCurve{shape, Exp2(Bisect(-14, 40, [&](double log_scale) {
                      return KeyCurve{shape, Exp2(log_scale)}.GrowthUpTo(1) > growth;
                    }))};
  };
  return with_shape(Bisect(-growth, 30, [&](double shape) {
    return with_shape(shape).GrowthUpTo(0.25) < earlier_growth;
  }));
}

}  // namespace

double Growing::At(double times) const {
  if (times <= 0) return 0;
  if (growth == 1) return measured * times;
  if (growth == 0 || earlier_growth <= growth) return measured * Exp2(growth * Log2(times));
  const KeyCurve curve = FitKeyCurve(growth, earlier_growth);
  return measured * curve.At(times) / curve.At(1);
}

}  // namespace faro::simulation
