// Functions and operators of dates, times and intervals.
#include <fmt/format.h>

#include <cmath>

#include "formats/values/date.h"
#include "query/expressions/builtin.h"
#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

// A date that is moved by an interval is a timestamp.
template <size_t kNumber>
CellType TypeOfMoved(const Signature& call) {
  return call[kNumber].kind == CellKind::kDate ? TypeOf(CellKind::kTime) : Widened(call[kNumber]);
}

CellType TypeOfLengths(const Signature& call) {
  return CommonType(call[0], call[1]).value_or(call[0]);
}

CellType TypeOfDifference(const Signature& call) {
  CellType type = TypeOf(CellKind::kDuration);
  type.places = std::max({type.places, call[0].places, call[1].places});
  return type;
}

CellType TypeOfInstant(const Signature& call) {
  CellType type = TypeOf(CellKind::kZonedTime);
  type.zone = call.time_zone;
  return type;
}

Length Opposite(Length length) { return {-length.months, -length.days, -length.nanos}; }

template <int kSign>
Value Moved(Call& call, const Value& time, const Value& length) {
  const Value moved = call.clocks.Shifted(
      time.AsMoment(), kSign > 0 ? length.AsLength() : Opposite(length.AsLength()));
  if (call.ResultType().kind != CellKind::kTimeOfDay || !moved.IsPresent()) return moved;
  return Cast(moved, TypeOf(CellKind::kTime), call.ResultType(), call.clocks, *call.arena);
}

Value MovedBy(Call& call, const Value& length, const Value& time) {
  return Moved<1>(call, time, length);
}

template <int kSign>
Value DaysLater(const Value& date, const Value& days) {
  return MomentAt(NanosOf(date.AsMoment()) + __int128_t{kSign} * CountIn(days) * kNanosInDay);
}

Value DaysBetween(const Value& a, const Value& b) {
  return Value::Exact((a.AsMoment().seconds - b.AsMoment().seconds) / kSecondsInDay);
}

Value TimeBetween(const Value& a, const Value& b) {
  return LengthOf(NanosOf(a.AsMoment()) - NanosOf(b.AsMoment()));
}

template <int kSign>
Value SumOfLengths(const Value& a, const Value& b) {
  const Length other = kSign > 0 ? b.AsLength() : Opposite(b.AsLength());
  return LengthOf(int64_t{a.AsLength().months} + other.months,
                  int64_t{a.AsLength().days} + other.days,
                  __int128_t{a.AsLength().nanos} + other.nanos);
}

Value OppositeLength(const Value& length) { return Value::Of(Opposite(length.AsLength())); }

// What is left of a month goes to the days, and of a day to the time, to the microsecond.
Value ScaledLength(const Value& length, const Value& factor) {
  const long double months = length.AsLength().months * static_cast<long double>(factor.Float());
  const long double days = length.AsLength().days * static_cast<long double>(factor.Float()) +
                           30 * (months - std::trunc(months));
  const long double nanos = length.AsLength().nanos * static_cast<long double>(factor.Float()) +
                            kNanosInDay * (days - std::trunc(days));
  if (!(std::abs(months) + std::abs(days) + std::abs(nanos) < 1e30L))
    return Value::Failure(kOutOfRange);
  return LengthOf(static_cast<__int128_t>(months), static_cast<__int128_t>(days),
                  1000 * static_cast<__int128_t>(std::round(nanos / 1000)));
}

Value ScalingLength(const Value& factor, const Value& length) {
  return ScaledLength(length, factor);
}

Value DividedLength(const Value& length, const Value& divisor) {
  if (divisor.Float() == 0) return Value::Null();
  if (divisor.Float() != std::trunc(divisor.Float()) || std::abs(divisor.Float()) > 1e18)
    return ScaledLength(length, Value::Real(1 / divisor.Float()));
  const auto by = static_cast<int64_t>(divisor.Float());
  const auto [months, days, nanos] = length.AsLength();
  const int64_t all_days = days + months % by * 30;
  return LengthOf(months / by, all_days / by,
                  (nanos + __int128_t{all_days % by} * kNanosInDay) / by / 1000 * 1000);
}

template <int32_t kMonths, int32_t kDays, int64_t kSeconds>
Value OfUnits(const Value& count) {
  return ScaledLength(Value::Of(Length{kMonths, kDays, kSeconds * kNanosInSecond}), count);
}

int64_t IsoWeekday(cctz::civil_second time) {
  return static_cast<int>(cctz::get_weekday(cctz::civil_day(time))) + 1;
}
// A week belongs to the year of its Thursday.
cctz::civil_day Thursday(cctz::civil_second time) {
  return cctz::civil_day(time) + (4 - IsoWeekday(time));
}

int64_t Year(cctz::civil_second time) { return time.year(); }
int64_t IsoYear(cctz::civil_second time) { return Thursday(time).year(); }
int64_t Quarter(cctz::civil_second time) { return (time.month() + 2) / 3; }
int64_t Month(cctz::civil_second time) { return time.month(); }
int64_t Week(cctz::civil_second time) { return (cctz::get_yearday(Thursday(time)) + 6) / 7; }
int64_t Day(cctz::civil_second time) { return time.day(); }
int64_t Weekday(cctz::civil_second time) { return IsoWeekday(time) % 7; }
int64_t Yearday(cctz::civil_second time) { return cctz::get_yearday(cctz::civil_day(time)); }
int64_t Hour(cctz::civil_second time) { return time.hour(); }
int64_t Minute(cctz::civil_second time) { return time.minute(); }
int64_t Second(cctz::civil_second time) { return time.second(); }

template <auto kPart>
Value PartOf(Call& call, const Value& time) {
  return Value::Exact(kPart(call.clocks.CivilOf(time.AsMoment())));
}

// A name that starts with "part" is for date_part.
template <auto kPart>
Overload Part(std::string_view names) {
  return {names, {Takes::kMoment}, Always<CellKind::kInteger>, Strict<PartOf<kPart>, 1>};
}

Value SecondsSinceEpoch(const Value& time) {
  return Value::Real(AsReal(Value::Exact(NanosOf(time.AsMoment()), 9)));
}

// As in DuckDB, a year is 365.25 days here.
Value SecondsOfLength(const Value& length) {
  const __int128_t of_years = __int128_t{length.AsLength().months / 12} * (21 * kNanosInDay / 4);
  return Value::Real(AsReal(Value::Exact(NanosOf(length.AsLength()) + of_years, 9)));
}

template <int32_t kPlaces>
Value TicksSinceEpoch(const Value& time) {
  return Value::Exact(
      Rescaled(Value::Exact(NanosOf(time.AsMoment()), 9), kPlaces, Rounding::kDown).Units());
}

Value OfMilliseconds(const Value& count) {
  const Value nanos = Multiplied(Rescaled(count, 0), Value::Exact(1'000'000));
  return nanos.IsPresent() ? MomentAt(nanos.Units()) : nanos;
}

Value OfSeconds(const Value& count) {
  if (!(std::abs(count.Float()) < 1e18)) return Value::Failure(kOutOfRange);
  return MomentAt(1000 * static_cast<__int128_t>(std::nearbyint(count.Float() * 1e6)));
}

Value DateOfParts(const Value& year, const Value& month, const Value& day) {
  const cctz::civil_day date(CountIn(year), CountIn(month), CountIn(day));
  if (date.month() != CountIn(month) || date.day() != CountIn(day))
    return Value::Failure("is no date");
  return MomentAt(__int128_t{date - cctz::civil_day()} * kNanosInDay);
}

Value LastDay(Call& call, const Value& time) {
  const cctz::civil_day last =
      cctz::civil_day(cctz::civil_month(call.clocks.CivilOf(time.AsMoment())) + 1) - 1;
  return MomentAt(__int128_t{last - cctz::civil_day()} * kNanosInDay);
}

// The start, in local time, of the period of that width which holds a local time.
Value StartOfWidth(Moment local, Length width) {
  const __int128_t nanos = NanosOf(Length{0, width.days, width.nanos});
  if (width.months < 0 || nanos < 0 || (width.months == 0) == (nanos == 0))
    return Value::Failure("needs a width of months, or else of days and time");
  if (width.months != 0)
    return MomentAt(__int128_t{StartOfMonths(local.seconds, width.months)} * kNanosInSecond);
  const __int128_t past = (NanosOf(local) - __int128_t{kFirstMonday} * kNanosInSecond) % nanos;
  return MomentAt(NanosOf(local) - (past < 0 ? past + nanos : past));
}

Value Bucketed(Call& call, const Value& width, const Value& time) {
  const Moment local = call.clocks.ToLocal(time.AsMoment());
  const Value start = StartOfWidth(local, width.AsLength());
  if (!start.IsPresent()) return start;
  // So the hour that comes twice in autumn is two.
  if (NanosOf(width.AsLength()) <= 3600 * kNanosInSecond &&
      call.ResultType().kind == CellKind::kZonedTime)
    return MomentAt(NanosOf(time.AsMoment()) - NanosOf(local) + NanosOf(start.AsMoment()));
  return Cast(start, TypeOf(CellKind::kTime), call.ResultType(), call.clocks, *call.arena);
}

// The first argument is a unit in quotes.
Value UnitIn(std::string_view name) {
  const std::optional<Value> unit = ParseLength(fmt::format("1 {}", name));
  if (unit && unit->IsPresent() && !name.empty()) return *unit;
  throw UsageError("it takes a unit in quotes first",
                   "give year, quarter, month, week, day, hour, minute, second or millisecond");
}

template <ResultRule kRule>
CellType CheckingUnit(const Signature& call) {
  UnitIn(call.Literal(0).value_or(""));
  return kRule(call);
}

const Value& UnitOfCall(Call& call, const Value& name) {
  if (!call.prepared.has_value()) call.prepared = UnitIn(name.View());
  return *std::any_cast<Value>(&call.prepared);
}

Value Truncated(Call& call, const Value& unit, const Value& time) {
  return Bucketed(call, UnitOfCall(call, unit), time);
}

// The starts of a unit that lie between two times. For weeks it is whole ones, as in DuckDB.
Value UnitsBetween(Call& call, const Value& name, const Value& from, const Value& to) {
  const Length unit = UnitOfCall(call, name).AsLength();
  const auto number_of = [&](const Value& time) -> __int128_t {
    const cctz::civil_second local = call.clocks.CivilOf(time.AsMoment());
    if (unit.months != 0)
      return FloorDivide(cctz::civil_month(local) - cctz::civil_month(0), unit.months);
    if (unit.days != 0) return cctz::civil_day(local) - cctz::civil_day();
    const __int128_t nanos = NanosOf(time.AsMoment());
    return nanos / unit.nanos - (nanos % unit.nanos < 0 ? 1 : 0);
  };
  return Value::Exact((number_of(to) - number_of(from)) / std::max(unit.days, 1));
}

Value Formatted(Call& call, const Value& time, const Value& format) {
  std::string pattern;
  for (std::string_view rest = format.View(); !rest.empty();) {
    const std::string_view piece = rest.substr(0, rest[0] == '%' ? 2 : 1);
    rest.remove_prefix(piece.size());
    pattern += piece == "%f"   ? fmt::format("{:06}", time.AsMoment().nanos / 1000)
               : piece == "%g" ? fmt::format("{:03}", time.AsMoment().nanos / 1'000'000)
               : piece == "%Y" ? "%E4Y"
                               : std::string(piece);
  }
  const cctz::time_point<cctz::seconds> at{cctz::seconds(time.AsMoment().seconds)};
  return Value::Text(call.arena->Keep(cctz::format(pattern, at, call.clocks.Zone())));
}

Value DayName(Call& call, const Value& time) { return Formatted(call, time, Value::Text("%A")); }
Value MonthName(Call& call, const Value& time) { return Formatted(call, time, Value::Text("%B")); }

CellType TypeOfParsed(const Signature& call) {
  const std::optional<std::string_view> pattern = call.Literal(1);
  if (!pattern) throw UsageError("it takes a format in quotes, such as '%d/%m/%Y'");
  CheckTimeFormat(*pattern);
  const bool has_zone = pattern->find("%z") != std::string_view::npos ||
                        pattern->find("%Z") != std::string_view::npos;
  return has_zone ? TypeOfInstant(call) : TypeOf(CellKind::kTime);
}

template <bool kMayFail>
Value ParsedTime(const Value& text, const Value& format) {
  std::string scratch;
  DateNotes notes;
  const std::optional<Number> seconds = ParseDateAs(std::array{std::string(format.View())},
                                                    text.View(), scratch, kUsualCentury, notes);
  if (seconds) return OfNumber(*seconds, TypeOf(CellKind::kTime));
  return kMayFail ? Value::Failure("does not fit its format") : Value::Null();
}

}  // namespace

std::vector<Overload> TimeBuiltins() {
  using enum Takes;
  constexpr ResultRule kGivesInteger = Always<CellKind::kInteger>;
  constexpr ResultRule kGivesDate = Always<CellKind::kDate>;
  constexpr ResultRule kGivesText = Always<CellKind::kText>;
  constexpr ResultRule kGivesDuration = Always<CellKind::kDuration>;
  return {{"+", {kDate, kWhole}, kGivesDate, Strict<DaysLater<1>, 2>},
          {"-", {kDate, kWhole}, kGivesDate, Strict<DaysLater<-1>, 2>},
          {"-", {kDate, kDate}, kGivesInteger, Strict<DaysBetween, 2>},
          {"+,date_add", {kMoment, kLength}, TypeOfMoved<0>, Strict<Moved<1>, 2>},
          {"+", {kLength, kMoment}, TypeOfMoved<1>, Strict<MovedBy, 2>},
          {"-", {kMoment, kLength}, TypeOfMoved<0>, Strict<Moved<-1>, 2>},
          {"-", {kSameMoment, kSameMoment}, TypeOfDifference, Strict<TimeBetween, 2>},
          {"+", {kLength, kLength}, TypeOfLengths, Strict<SumOfLengths<1>, 2>},
          {"-", {kLength, kLength}, TypeOfLengths, Strict<SumOfLengths<-1>, 2>},
          {"-", {kLength}, LikeArgument<0>, Strict<OppositeLength, 1>},
          {"*", {kLength, kReal}, LikeArgument<0>, Strict<ScaledLength, 2>},
          {"*", {kReal, kLength}, LikeArgument<1>, Strict<ScalingLength, 2>},
          {"/", {kLength, kReal}, LikeArgument<0>, Strict<DividedLength, 2>},
          {"to_months", {kReal}, Always<CellKind::kInterval>, Strict<OfUnits<1, 0, 0>, 1>},
          {"to_days", {kReal}, kGivesDuration, Strict<OfUnits<0, 1, 0>, 1>},
          {"to_hours", {kReal}, kGivesDuration, Strict<OfUnits<0, 0, 3600>, 1>},
          {"to_minutes", {kReal}, kGivesDuration, Strict<OfUnits<0, 0, 60>, 1>},
          {"to_seconds", {kReal}, kGivesDuration, Strict<OfUnits<0, 0, 1>, 1>},
          Part<Year>("year,part year"),
          Part<IsoYear>("isoyear,part isoyear"),
          Part<Quarter>("quarter,part quarter"),
          Part<Month>("month,part month"),
          Part<Week>("week,weekofyear,part week"),
          Part<Day>("day,dayofmonth,part day"),
          Part<Weekday>("dayofweek,weekday,part dow,part dayofweek,part weekday"),
          Part<IsoWeekday>("isodow,part isodow"),
          Part<Yearday>("dayofyear,part doy,part dayofyear"),
          Part<Hour>("hour,part hour"),
          Part<Minute>("minute,part minute"),
          Part<Second>("second,part second"),
          {"epoch,part epoch", {kMoment}, Always<CellKind::kReal>, Strict<SecondsSinceEpoch, 1>},
          {"epoch,part epoch", {kLength}, Always<CellKind::kReal>, Strict<SecondsOfLength, 1>},
          {"epoch_ms", {kMoment}, kGivesInteger, Strict<TicksSinceEpoch<3>, 1>},
          {"epoch_us", {kMoment}, kGivesInteger, Strict<TicksSinceEpoch<6>, 1>},
          {"epoch_ms", {kWhole}, Always<CellKind::kTime>, Strict<OfMilliseconds, 1>},
          {"to_timestamp", {kReal}, TypeOfInstant, Strict<OfSeconds, 1>},
          {"make_date", {kWhole, kWhole, kWhole}, kGivesDate, Strict<DateOfParts, 3>},
          {"last_day", {kMoment}, kGivesDate, Strict<LastDay, 1>},
          {"time_bucket", {kLength, kMoment}, LikeArgument<1>, Strict<Bucketed, 2>},
          {"date_trunc,datetrunc",
           {kText, kMoment},
           CheckingUnit<TypeOfMoved<1>>,
           Strict<Truncated, 2>},
          {"date_diff,datediff",
           {kText, kSameMoment, kSameMoment},
           CheckingUnit<kGivesInteger>,
           Strict<UnitsBetween, 3>},
          {"strftime", {kMoment, kText}, kGivesText, Strict<Formatted, 2>},
          {"dayname", {kMoment}, kGivesText, Strict<DayName, 1>},
          {"monthname", {kMoment}, kGivesText, Strict<MonthName, 1>},
          {"strptime", {kText, kText}, TypeOfParsed, Strict<ParsedTime<true>, 2>},
          {"try_strptime", {kText, kText}, TypeOfParsed, Strict<ParsedTime<false>, 2>}};
}

}  // namespace faro::expressions
