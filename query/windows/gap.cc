#include "query/windows/gap.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "common/errors/error.h"
#include "common/text/text.h"
#include "formats/values/time_zone.h"

namespace faro::query {

Gap ParseGap(const std::string& text, std::string_view flag) {
  struct Unit {
    std::string_view name;
    uint64_t times;
    int32_t exponent;
  };
  constexpr std::array<Unit, 8> kUnits{{{"", 1, 0},
                                        {"ms", 1, -3},
                                        {"s", 1, 0},
                                        {"m", 60, 0},
                                        {"min", 60, 0},
                                        {"h", 3600, 0},
                                        {"d", 86'400, 0},
                                        {"w", 604'800, 0}}};
  const size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto* unit =
      std::ranges::find(kUnits, Trim(std::string_view(text).substr(end)), &Unit::name);
  std::string scratch;
  const std::string digits = text.substr(0, end);
  const std::optional<Number> number = ParseNumber(digits, '.', scratch);
  uint64_t units = 0;
  if (number)
    std::from_chars(number->digits.data(), number->digits.data() + number->digits.size(), units);
  if (unit == kUnits.end() || !number || (unit->times != 1 && number->digits.size() > 12)) {
    throw UsageError(fmt::format("{} takes a number, or a time such as 90s, 30m, 2h or 1d, not {}",
                                 flag, ShellQuote(text)));
  }
  return {fmt::format("{}e{}",
                      unit->times == 1 ? "0" + std::string(number->digits)
                                       : std::to_string(units * unit->times),
                      number->exponent + unit->exponent),
          !unit->name.empty()};
}

int64_t WholeSecondsOf(const Operand& time) {
  const auto* number = std::get_if<ShortNumber>(&time);
  return number != nullptr ? WholeSeconds(*number) : WholeSeconds(std::get<Number>(time));
}

GapLimit::GapLimit(std::string_view number) {
  std::string scratch;
  limit_.Set(Shortest(ParseNumber(number, '.', scratch).value_or(Number())));
}

}  // namespace faro::query
