#include "query/expressions/calendar.h"

#include <fmt/format.h>

#include "common/text/text.h"
#include "formats/values/duration.h"
#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

std::optional<Length> UnitNamed(std::string_view word) {
  struct Unit {
    std::string_view names;
    Length length;
  };
  static constexpr auto kUnits =
      std::to_array<Unit>({{" year years y yr yrs ", {12, 0, 0}},
                           {" decade decades ", {120, 0, 0}},
                           {" quarter quarters ", {3, 0, 0}},
                           {" month months mon mons mo ", {1, 0, 0}},
                           {" week weeks w ", {0, 7, 0}},
                           {" day days d ", {0, 1, 0}},
                           {" hour hours h hr hrs ", {0, 0, 3600 * kNanosInSecond}},
                           {" minute minutes m min mins ", {0, 0, 60 * kNanosInSecond}},
                           {" second seconds s sec secs  ", {0, 0, kNanosInSecond}},
                           {" millisecond milliseconds ms ", {0, 0, 1'000'000}},
                           {" microsecond microseconds us ", {0, 0, 1000}}});
  for (const Unit& unit : kUnits) {
    if (unit.names.find(fmt::format(" {} ", word)) != std::string_view::npos) return unit.length;
  }
  return std::nullopt;
}

std::string_view TakeRunOf(std::string_view& text, std::string_view bytes) {
  text = Trim(text);
  const size_t size = std::min(text.find_first_not_of(bytes), text.size());
  return std::exchange(text, text.substr(size)).substr(0, size);
}

}  // namespace

Value MomentAt(__int128_t nanos) {
  constexpr __int128_t kLatest = __int128_t{9'200'000'000'000} * kNanosInSecond;
  if (nanos > kLatest || nanos < -kLatest) return Value::Failure(kOutOfRange);
  auto seconds = static_cast<int64_t>(nanos / kNanosInSecond);
  if (__int128_t{seconds} * kNanosInSecond > nanos) --seconds;
  return Value::Of(
      Moment{seconds, static_cast<int64_t>(nanos - __int128_t{seconds} * kNanosInSecond)});
}

Value LengthOf(__int128_t months, __int128_t days, __int128_t nanos) {
  const auto fits = [](__int128_t number, int64_t most) {
    return number <= most && number >= -most;
  };
  if (!fits(months, INT32_MAX) || !fits(days, INT32_MAX) || !fits(nanos, INT64_MAX))
    return Value::Failure(kOutOfRange);
  return Value::Of(Length{static_cast<int32_t>(months), static_cast<int32_t>(days),
                          static_cast<int64_t>(nanos)});
}

Moment Clocks::ToLocal(Moment instant) const {
  if (!is_utc_)
    instant.seconds +=
        zone_.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(instant.seconds))).offset;
  return instant;
}

Moment Clocks::FromLocal(Moment local) const {
  if (!is_utc_) local.seconds = FromLocalTime(local.seconds, zone_);
  return local;
}

Value Clocks::Shifted(Moment moment, Length length) const {
  if (length.months != 0 || length.days != 0) {
    moment = ToLocal(moment);
    moment.seconds = AddMonths(moment.seconds, length.months) + length.days * kSecondsInDay;
    moment = FromLocal(moment);
  }
  return MomentAt(NanosOf(moment) + length.nanos);
}

std::optional<Value> ParseLength(std::string_view text) {
  const std::string folded = Fold(text);
  std::string scratch;
  std::array<__int128_t, 3> total{};  // Months, days and nanoseconds.
  std::string_view rest = folded;
  do {
    const std::string amount(TakeRunOf(rest, "+-0123456789.:"));
    const std::optional<Length> unit = UnitNamed(TakeRunOf(rest, "abcdefghijklmnopqrstuvwxyz"));
    const std::optional<Number> number = amount.find(':') != std::string::npos
                                             ? ParseLengthOfTime(amount, scratch)
                                             : ParseNumber(amount, '.', scratch);
    if (!number || !unit) return std::nullopt;
    const Value count = ExactOf(*number);
    if (!count.IsPresent() || !count.FitsWord() || count.places > 18)
      return Value::Failure(kOutOfRange);
    // What is left of a month goes to the days, and of a day to the time.
    const __int128_t scale = kTens[count.places];
    const __int128_t months = count.Units() * unit->months;
    const __int128_t days = count.Units() * unit->days + months % scale * 30;
    total[0] += months / scale;
    total[1] += days / scale;
    total[2] += (count.Units() * unit->nanos + days % scale * kNanosInDay) / scale;
    if (const Value so_far = LengthOf(total[0], total[1], total[2]); !so_far.IsPresent())
      return so_far;
  } while (!Trim(rest).empty());
  return LengthOf(total[0], total[1], total[2]);
}

std::string LengthAsText(Length length) {
  std::vector<std::string> parts;
  for (const auto& [count, unit] :
       {std::pair(length.months / 12, "year"), std::pair(length.months % 12, "month"),
        std::pair(length.days, "day")}) {
    if (count != 0)
      parts.push_back(fmt::format("{} {}{}", count, unit, std::abs(count) == 1 ? "" : "s"));
  }
  if (length.nanos != 0 || parts.empty()) {
    const int64_t seconds = std::abs(length.nanos / kNanosInSecond);
    std::string clock =
        fmt::format("{}{:02}:{:02}:{:02}.{:09}", length.nanos < 0 ? "-" : "", seconds / 3600,
                    seconds / 60 % 60, seconds % 60, std::abs(length.nanos % kNanosInSecond));
    clock.erase(clock.find_last_not_of('0') + 1);
    if (clock.ends_with('.')) clock.pop_back();
    parts.push_back(std::move(clock));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

}  // namespace faro::expressions
