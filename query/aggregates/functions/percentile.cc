// median and pNN, as SQL's percentile_cont: between two values, on the line through them.
#include "query/aggregates/accumulators/values.h"
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

constexpr uint32_t kMostPlacesInPercent = 6;

// From 0 to 1.
std::optional<ShortNumber> ShareNamed(std::string_view name) {
  if (name == "median") return ShortNumber{5, 1};
  if (!name.starts_with('p') || name.find_first_not_of("0123456789.", 1) != std::string_view::npos)
    return std::nullopt;
  std::string scratch;
  const std::optional<Number> number = ParseNumber(name.substr(1), '.', scratch);
  const std::optional<ShortNumber> percent = number ? Shorten(*number) : std::nullopt;
  if (!percent || percent->places > kMostPlacesInPercent ||
      percent->units > 100 * kPowersOfTen[percent->places])
    return std::nullopt;
  return ShortNumber{percent->units, percent->places + 2};
}

void WritePercentile(Evaluation& of) {
  ValueBag& values = of.As<Values>(0).Bag();
  if (values.Size() == 0) return;
  const ShortNumber share = ShareNamed(of.computed.function).value_or(ShortNumber());
  const int64_t whole = kPowersOfTen[share.places];
  const __int128_t place = __int128_t{values.Size() - 1} * share.units;
  const auto past = static_cast<int64_t>(place % whole);

  of.result.Clear();
  int64_t weight = whole - past;
  std::string digits;
  values.ForRanks(
      static_cast<uint64_t>(place / whole), past == 0 ? 1 : 2, [&](std::string_view key) {
        const char* at = key.data();
        const Number value = DecodeNumber(at, false, digits);
        if (std::abs(value.exponent) > Decimal::kLargestExponent) {
          throw Error(
              of.computed.heading +
                  " falls on a value that is infinite, or past the limit for arithmetic",
              "leave such values out, as with --where '" + of.computed.column.name + "<1e1000'");
        }
        of.term.Set(Shortest(value));
        of.term.Multiply(ShortNumber{std::exchange(weight, past), share.places});
        of.result.Add(of.term.AsOperand());
      });
  of.result.DropEndingZeros();
  of.Write(of.result);
}

bool NamesPercentile(std::string_view name) { return ShareNamed(name).has_value(); }

const bool kHasMedian =
    Register(Function{"median", Use::Summing, {"values"}, &kMeanType, WritePercentile});
const bool kHasPercentile = Register(
    Function{"p95", Use::Summing, {"values"}, &kMeanType, WritePercentile, NamesPercentile});

}  // namespace
}  // namespace faro::query
