#include "query/expressions/conversions.h"

#include <charconv>
#include <cmath>

#include "common/text/text.h"
#include "formats/columns/value_text.h"
#include "formats/values/date.h"
#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

using enum CellKind;

constexpr const char* kNotOfType = "cannot convert its value";
constexpr uint32_t kPlacesOfNanos = 9;

// Rounds it to the type's places, unless that is open.
Value InExactType(Value number, const CellType& type) {
  if (!number.IsPresent() || IsOpen(type)) return number;
  number = Rescaled(number, type.places);
  if (!number.IsPresent()) return number;
  const __int128_t limit = type.kind == kInteger
                               ? __int128_t{1} << (8 * ValueSize(type) - 1)
                               : kTens[type.precision != 0 ? type.precision : kMostDigits];
  const bool fits =
      number.Units() < limit && number.Units() >= -limit + (type.kind == kInteger ? 0 : 1);
  return fits ? number : Value::Failure(kOutOfRange);
}

Value RealAsExact(double real, const CellType& type) {
  const double scaled = real * static_cast<double>(kTens[type.places]);
  // As in DuckDB, a tie goes to the even integer, and away from zero for a decimal.
  const double units = type.kind == kInteger ? std::nearbyint(scaled) : std::round(scaled);
  if (!(std::abs(units) < 1e38)) return Value::Failure(kOutOfRange);
  return InExactType(Value::Exact(static_cast<__int128_t>(units), type.places), type);
}

Value TruthOfText(std::string_view text) {
  const std::string word = ' ' + Fold(text) + ' ';
  for (const bool holds : {true, false}) {
    const std::string_view words = holds ? " true t yes y 1 " : " false f no n 0 ";
    if (Fold(text).find(' ') == std::string::npos && words.find(word) != std::string_view::npos)
      return Value::Truth(holds);
  }
  return Value::Failure(kNotOfType);
}

Value NumberOfText(std::string_view text, const CellType& type) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double real = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), real);
  if (end != text.end() || error != std::errc()) return Value::Failure(kNotOfType);
  if (type.kind == kReal) return Value::Real(real);
  std::string scratch;
  const std::string digits = std::string(text) + (text.ends_with('.') ? "0" : "");
  const std::optional<Number> number = ParseNumber(digits, '.', scratch);
  return number ? InExactType(ExactOf(*number), type) : Value::Failure(kNotOfType);
}

// One that could have its day or its month first is refused.
Value MomentOfText(std::string_view text, const CellType& type, const Clocks& clocks,
                   Arena& arena) {
  std::array<std::string, 2> scratch;
  DateNotes notes;
  const std::optional<Number> month_first = ParseDate(text, false, scratch[0]);
  std::optional<Number> seconds = ParseDate(text, true, scratch[1], kUsualCentury, &notes);
  if (!seconds) seconds = ParseDate(text, false, scratch[1], kUsualCentury, &notes);
  if (!seconds || (month_first && month_first->digits != seconds->digits) ||
      (!notes.has_day && type.kind != kTimeOfDay))
    return Value::Failure(kNotOfType);
  const Value read = OfNumber(*seconds, TypeOf(kTime));
  if (!read.IsPresent() || (notes.has_zone && type.kind == kZonedTime)) return read;
  return Cast(read, TypeOf(kTime), type, clocks, arena);
}

Value CastMoment(Moment moment, CellKind from, CellKind to, const Clocks& clocks) {
  if (from == kZonedTime && to != kZonedTime) moment = clocks.ToLocal(moment);
  if (from != kZonedTime && to == kZonedTime) moment = clocks.FromLocal(moment);
  const int64_t midnight = FloorDivide(moment.seconds, kSecondsInDay) * kSecondsInDay;
  if (to == kDate) moment = {midnight, 0};
  if (to == kTimeOfDay && from != to) moment.seconds -= midnight;
  return Value::Of(moment);
}

template <class Word>
Cell CellOfWord(Word word, size_t size, Arena& arena) {
  char* const bytes = arena.Room(sizeof word);
  std::memcpy(bytes, &word, sizeof word);
  return {bytes, size};
}

std::optional<Cell> CellOfTicks(__int128_t nanos, const CellType& type, Arena& arena) {
  const __int128_t ticks =
      Rescaled(Value::Exact(nanos, kPlacesOfNanos), type.places, Rounding::kDown).Units();
  if (ticks != static_cast<int64_t>(ticks)) return std::nullopt;
  return CellOfWord(static_cast<int64_t>(ticks), sizeof(int64_t), arena);
}

std::optional<Cell> AsBinaryCell(const Value& value, const CellType& type, Arena& arena) {
  switch (type.kind) {
    case kInteger:
      return CellOfWord(value.Word(), ValueSize(type), arena);
    case kDecimal: {
      const Value scaled = Rescaled(value, type.places);
      if (!scaled.IsPresent()) return std::nullopt;
      return CellOfWord(scaled.Units(), sizeof(__int128_t), arena);
    }
    case kReal:
      return CellOfWord(value.Float(), sizeof(double), arena);
    case kDate:
      return CellOfWord(FloorDivide(value.AsMoment().seconds, kSecondsInDay), sizeof(int32_t),
                        arena);
    case kDuration:
      return CellOfTicks(NanosOf(value.AsLength()), type, arena);
    case kInterval: {
      const Length whole = LengthOf(value.AsLength().nanos).AsLength();
      const std::array parts = {value.AsLength().months, value.AsLength().days + whole.days,
                                static_cast<int32_t>(whole.nanos / 1'000'000)};
      return CellOfWord(parts, sizeof parts, arena);
    }
    default:
      return CellOfTicks(NanosOf(value.AsMoment()), type, arena);
  }
}

// NOLINTBEGIN(misc-no-recursion): types are trees.
bool AddJsonList(const Value& list, const CellType& type, Arena& arena, raw::ByteBuilder& json) {
  const CellType element = faro::AsText(type.children[0]);
  json.Add('[');
  for (const Value& item : list.Items()) {
    const std::optional<Cell> cell = AsCell(item, element, arena);
    if (!cell) return false;
    if (&item != list.Items().data()) json.Add(',');
    AddJsonValue(element, *cell, json);
  }
  json.Add(']');
  return true;
}

Value MapItems(size_t count, Arena& arena, auto item_at) {
  const std::span<Value> items = arena.Values(count);
  for (size_t i = 0; i < count; ++i) {
    items[i] = item_at(i);
    if (items[i].state == Value::kFailed) return items[i];
  }
  return Value::List(items);
}

}  // namespace

Value OfNumber(const Number& number, const CellType& type) {
  if (type.kind == kReal) return Value::Real(AsReal(number));
  const Value exact = ExactOf(number);
  if (IsExact(type.kind) || !exact.IsPresent()) return exact;
  const Value nanos = Rescaled(exact, kPlacesOfNanos, Rounding::kDown);
  if (!nanos.IsPresent()) return nanos;
  return IsLength(type.kind) ? LengthOf(nanos.Units()) : MomentAt(nanos.Units());
}

Value OfText(std::string_view padded, const CellType& type, const Clocks& clocks, Arena& arena) {
  const std::string_view text = Trim(padded);
  if (type.kind == kNull) return Value::Null();
  if (type.kind == kBool) return TruthOfText(text);
  if (IsNumeric(type.kind)) return NumberOfText(text, type);
  if (IsMoment(type.kind)) return MomentOfText(text, type, clocks, arena);
  if (IsLength(type.kind)) {
    std::array<int32_t, kLargestValue / sizeof(int32_t)> parts{};
    if (ValueParser().Parse(TypeOf(kInterval), text, reinterpret_cast<char*>(parts.data())))
      return LengthOf(parts[0], parts[1], __int128_t{parts[2]} * 1'000'000);
    return ParseLength(text).value_or(Value::Failure(kNotOfType));
  }
  if (type.kind != kList) return Value::Text(padded);
  try {
    return text.starts_with('[') ? OfJson(ParseJson(text), type, arena)
                                 : Value::Failure(kNotOfType);
  } catch (const Error&) {
    return Value::Failure(kNotOfType);
  }
}

Value OfJson(const JsonValue& json, const CellType& type, Arena& arena) {
  static const Clocks kUtc("");
  if (json.kind == JsonValue::Kind::kNull) return Value::Null();
  if (type.kind == kNull) return Value::Failure(kNotOfType);
  if (type.kind != kList) return OfText(arena.Keep(json.text), type, kUtc, arena);
  if (json.kind != JsonValue::Kind::kArray) return Value::Failure(kNotOfType);
  return MapItems(json.members.size(), arena,
                  [&](size_t i) { return OfJson(json.members[i], type.children[0], arena); });
}

bool CanCast(const CellType& from, const CellType& to) {
  const auto counts = [](CellKind kind) { return kind == kBool || IsNumeric(kind); };
  if (from.kind == kNull || from.kind == kText || to.kind == kText) return true;
  if (from.kind == kList && to.kind == kList) return CanCast(from.children[0], to.children[0]);
  return from.kind == to.kind || (counts(from.kind) && counts(to.kind)) ||
         (HasDate(from.kind) && IsMoment(to.kind)) || (IsLength(from.kind) && IsLength(to.kind));
}

Value Cast(const Value& value, const CellType& from, const CellType& to, const Clocks& clocks,
           Arena& arena) {
  if (to.kind == kText) return Value::Text(AsText(value, from, arena));
  if (from.kind == kText) return OfText(value.View(), to, clocks, arena);
  if (to.kind == kBool)
    return Value::Truth(from.kind == kReal ? value.Float() != 0 : value.Units() != 0);
  if (to.kind == kReal) return from.kind == kReal ? value : Value::Real(AsReal(value));
  if (IsExact(to.kind))
    return from.kind == kReal ? RealAsExact(value.Float(), to) : InExactType(value, to);
  if (IsMoment(to.kind)) return CastMoment(value.AsMoment(), from.kind, to.kind, clocks);
  if (to.kind != kList) return value;
  return MapItems(value.Items().size(), arena, [&](size_t i) {
    const Value& item = value.Items()[i];
    return item.IsPresent() ? Cast(item, from.children[0], to.children[0], clocks, arena) : item;
  });
}

std::string_view AsText(const Value& value, const CellType& type, Arena& arena) {
  if (IsLength(type.kind)) return arena.Keep(LengthAsText(value.AsLength()));
  CellType printed = faro::AsText(type);
  if (IsMoment(type.kind) && value.AsMoment().nanos % 1000 == 0) printed.places = 6;
  return AsCell(value, printed, arena).value_or(Cell::Of(arena.Keep("?"))).View();
}

std::optional<Cell> AsCell(const Value& value, const CellType& type, Arena& arena) {
  if (!value.IsPresent()) return Cell(arena.Room(0), 0);
  if (type.form == CellForm::kBinary) return AsBinaryCell(value, type, arena);
  if (IsExact(type.kind)) {
    char* const text = arena.Room(kMostDigits + 3);
    return Cell::Of({text, PrintExact(text, value, type.decimal_comma ? ',' : '.')});
  }
  if (type.kind == kBool) return Cell::Of(arena.Keep(value.IsTrue() ? "true" : "false"));
  if (type.kind == kList) {
    raw::ByteBuilder json;
    if (!AddJsonList(value, type, arena, json)) return std::nullopt;
    return Cell::Of(arena.Keep(json.View()));
  }
  if (!HasBinaryCells(type.kind) && type.kind != kInterval) return Cell::OfText(value.View());
  const std::optional<Cell> binary = AsBinaryCell(value, type, arena);
  if (!binary) return std::nullopt;
  std::array<char, kLongestValueText> text;
  char* const end = PrintValue(text.data(), type, binary->data);
  if (type.decimal_comma) std::replace(text.data(), end, '.', ',');
  return Cell::Of(arena.Keep({text.data(), end}));
}

int Compare(const Value& a, const Value& b, const CellType& type) {
  const auto order = [](const auto& first, const auto& second) {
    return static_cast<int>(first > second) - static_cast<int>(first < second);
  };
  if (IsExact(type.kind) || type.kind == kBool) return CompareExact(a, b);
  if (type.kind == kReal) return order(a.Float(), b.Float());
  if (IsMoment(type.kind)) return order(a.AsMoment(), b.AsMoment());
  if (IsLength(type.kind)) return order(NanosOf(a.AsLength()), NanosOf(b.AsLength()));
  if (type.kind != kList) return a.View().compare(b.View());
  for (size_t i = 0; i < std::min(a.Items().size(), b.Items().size()); ++i) {
    const Value& first = a.Items()[i];
    const Value& second = b.Items()[i];
    const int found = first.IsPresent() && second.IsPresent()
                          ? Compare(first, second, type.children[0])
                          : order(first.state, second.state);
    if (found != 0) return found;
  }
  return order(a.Items().size(), b.Items().size());
}

Value Kept(const Value& value, const CellType& type, Arena& arena) {
  if (!value.IsPresent() || (type.kind != kText && !IsNested(type.kind))) return value;
  if (type.kind != kList) return Value::Text(arena.Keep(value.View()));
  return MapItems(value.Items().size(), arena,
                  [&](size_t i) { return Kept(value.Items()[i], type.children[0], arena); });
}
// NOLINTEND(misc-no-recursion)

}  // namespace faro::expressions
