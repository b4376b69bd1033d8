// Rounding, powers, logarithms and trigonometry.
#include <charconv>
#include <cmath>
#include <numbers>

#include "query/expressions/builtin.h"
#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

constexpr const char* kUndefined = "is not defined";

CellType TypeOfRounded(const Signature& call) {
  CellType type = Widened(call[0]);
  int places = call.arguments.size() == 1 ? 0 : kMostDigits;
  if (const auto digits = call.Literal(1)) std::from_chars(digits->begin(), digits->end(), places);
  type.places = static_cast<uint8_t>(std::clamp<int>(places, 0, type.places));
  return IsOpen(type) && places <= 0 ? TypeOf(CellKind::kInteger) : type;
}

int32_t PlacesAsked(const Call& call, size_t row, int64_t most) {
  if (call.arguments.size() == 1) return 0;
  return static_cast<int32_t>(std::clamp(CountIn(call.arguments[1][row]), -most, most));
}

template <Rounding kRounding>
Value RoundedExact(Call& call, size_t row) {
  const Value& number = call.arguments[0][row];
  const int32_t places =
      std::min(PlacesAsked(call, row, kMostDigits), static_cast<int32_t>(number.places));
  const Value rounded = Rescaled(number, places, kRounding);
  const CellType& type = call.ResultType();
  if (!rounded.IsPresent() || IsOpen(type)) return rounded;
  return Cast(rounded, TypeOf(CellKind::kDecimal), type, call.clocks, *call.arena);
}

template <Rounding kRounding>
Value RoundedReal(Call& call, size_t row) {
  const double real = call.arguments[0][row].Float();
  const int32_t places = PlacesAsked(call, row, 400);
  const double scale = std::pow(10.0, std::abs(places));
  const double scaled = places < 0 ? real / scale : real * scale;
  const double whole = kRounding == Rounding::kHalfAway ? std::round(scaled)
                       : kRounding == Rounding::kDown   ? std::floor(scaled)
                       : kRounding == Rounding::kUp     ? std::ceil(scaled)
                                                        : std::trunc(scaled);
  const double rounded = places < 0 ? whole * scale : whole / scale;
  return Value::Real(std::isfinite(rounded) || !std::isfinite(real) ? rounded
                     : places < 0                                   ? 0
                                                                    : real);
}

template <Rounding kRounding>
void AddRounding(std::string_view names, bool takes_places, std::vector<Overload>& all) {
  const auto parameters = [&](Takes number) {
    return takes_places ? std::vector{number, Takes::kWhole} : std::vector{number};
  };
  all.push_back({names, parameters(Takes::kExact), TypeOfRounded,
                 StrictByRow<RoundedExact<kRounding>>, takes_places});
  all.push_back({names, parameters(Takes::kReal), Always<CellKind::kReal>,
                 StrictByRow<RoundedReal<kRounding>>, takes_places});
}

// NaN says that the argument is outside the function's domain.
Value IfDefined(double result) {
  return std::isnan(result) ? Value::Failure(kUndefined) : Value::Real(result);
}

template <double (*kFunction)(double)>
Value OfReal(const Value& number) {
  return IfDefined(kFunction(number.Float()));
}

template <double (*kFunction)(double)>
Value Logarithm(const Value& number) {
  return number.Float() == 0 ? Value::Failure(kUndefined) : OfReal<kFunction>(number);
}

Value LogarithmToBase(const Value& base, const Value& number) {
  if (base.Float() == 0 || base.Float() == 1 || number.Float() == 0)
    return Value::Failure(kUndefined);
  return IfDefined(std::log10(number.Float()) / std::log10(base.Float()));
}

Value Power(const Value& base, const Value& exponent) {
  return Value::Real(std::pow(base.Float(), exponent.Float()));
}
Value Angle(const Value& y, const Value& x) {
  return Value::Real(std::atan2(y.Float(), x.Float()));
}
Value Sign(const Value& number) {
  return Value::Exact(number.Float() > 0 ? 1 : number.Float() < 0 ? -1 : 0);
}
Value Pi() { return Value::Real(std::numbers::pi); }
double Radians(double degrees) { return degrees * (std::numbers::pi / 180); }
double Degrees(double radians) { return radians * (180 / std::numbers::pi); }

template <bool kIsFinite>
Value HasFiniteness(const Value& number) {
  return Value::Truth(std::isfinite(number.Float()) == kIsFinite);
}

template <auto kFunction>
Overload OnReal(std::string_view names) {
  return {names, {Takes::kReal}, Always<CellKind::kReal>, Strict<kFunction, 1>};
}

}  // namespace

std::vector<Overload> NumberBuiltins() {
  using enum Takes;
  constexpr ResultRule kGivesReal = Always<CellKind::kReal>;
  std::vector<Overload> all = {
      OnReal<OfReal<::fabs>>("abs"),
      OnReal<OfReal<::sqrt>>("sqrt"),
      OnReal<OfReal<::cbrt>>("cbrt"),
      OnReal<OfReal<::exp>>("exp"),
      OnReal<Logarithm<::log>>("ln"),
      OnReal<Logarithm<::log2>>("log2"),
      OnReal<Logarithm<::log10>>("log10,log"),
      OnReal<OfReal<::sin>>("sin"),
      OnReal<OfReal<::cos>>("cos"),
      OnReal<OfReal<::tan>>("tan"),
      OnReal<OfReal<::asin>>("asin"),
      OnReal<OfReal<::acos>>("acos"),
      OnReal<OfReal<::atan>>("atan"),
      OnReal<OfReal<Radians>>("radians"),
      OnReal<OfReal<Degrees>>("degrees"),
      {"log", {kReal, kReal}, kGivesReal, Strict<LogarithmToBase, 2>},
      {"pow,power", {kReal, kReal}, kGivesReal, Strict<Power, 2>},
      {"atan2", {kReal, kReal}, kGivesReal, Strict<Angle, 2>},
      {"pi", {}, kGivesReal, Strict<Pi, 0>},
      {"sign", {kReal}, Always<CellKind::kInteger>, Strict<Sign, 1>},
      {"isfinite", {kReal}, Always<CellKind::kBool>, Strict<HasFiniteness<true>, 1>},
      {"isinf", {kReal}, Always<CellKind::kBool>, Strict<HasFiniteness<false>, 1>}};
  AddRounding<Rounding::kHalfAway>("round", true, all);
  AddRounding<Rounding::kTowardZero>("trunc", true, all);
  AddRounding<Rounding::kDown>("floor", false, all);
  AddRounding<Rounding::kUp>("ceil,ceiling", false, all);
  return all;
}

}  // namespace faro::expressions
