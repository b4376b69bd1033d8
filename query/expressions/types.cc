#include "query/expressions/types.h"

#include <fmt/format.h>

#include <map>

#include "common/errors/error.h"
#include "formats/columns/widening.h"
#include "query/expressions/value.h"

namespace faro::expressions {

using enum CellKind;

// NOLINTBEGIN(misc-no-recursion): types are trees.
CellType Widened(const CellType& stored) {
  if (stored.kind == kList) return ListOf(Widened(stored.children.at(0)));
  if (IsNested(stored.kind))
    return {.kind = stored.kind, .form = CellForm::kText, .children = stored.children};
  if (stored.kind == kUnknown) return TypeOf(kNull);
  if (stored.kind == kBytes || stored.kind == kUuid || stored.kind >= kJson) return TypeOf(kText);
  CellType type = TypeOf(stored.kind);
  if (stored.kind == kInteger && stored.is_unsigned && ValueSize(stored) == sizeof(uint64_t))
    type.kind = kDecimal;
  if (IsOpen(stored)) type.form = CellForm::kText;
  if (stored.kind == kDecimal) type.places = std::min<uint8_t>(stored.places, kMostDigits);
  if (CountsSeconds(stored.kind) && stored.places > type.places) type.places = 9;
  type.zone = stored.zone;
  return type;
}

std::optional<CellType> CommonType(const CellType& a, const CellType& b) {
  if (a.kind == kNull || b.kind == kNull) return Widened(a.kind == kNull ? b : a);
  if (a.kind == kList && b.kind == kList) {
    const std::optional<CellType> element = CommonType(a.children[0], b.children[0]);
    return element ? std::optional(ListOf(*element)) : std::nullopt;
  }
  if (IsNested(a.kind)) return a == b ? std::optional(a) : std::nullopt;
  const bool are_lengths = IsLength(a.kind) && IsLength(b.kind);
  CellType both = TypeOf(are_lengths ? std::max(a.kind, b.kind) : WiderKind(a.kind, b.kind));
  if (both.kind == kText && a.kind != b.kind) return std::nullopt;
  if (both.kind == kDecimal || CountsSeconds(both.kind))
    both.places = std::max({both.places, a.places, b.places});
  if (IsExact(both.kind) && (IsOpen(a) || IsOpen(b))) both.form = CellForm::kText;
  both.zone = a.kind == kZonedTime ? a.zone : b.zone;
  return both;
}

std::string Describe(const CellType& type) {
  if (type.kind == kNull || type.kind == kText) return NameOfType(type);
  if (IsLength(type.kind)) return "an interval";
  if (type.kind == kList) return "a list";
  if (type.kind == kInteger) return "an integer";
  return type.kind == kReal      ? "a float"
         : type.kind == kDecimal ? "a decimal"
                                 : "a " + NameOfType(type);
}
// NOLINTEND(misc-no-recursion)

CellType TypeNamed(const std::string& name, std::span<const uint32_t> numbers) {
  struct Named {
    CellKind kind;
    uint8_t size = 0;
  };
  static const std::map<std::string, Named> kTypes = {
      {"boolean", {kBool}},       {"bool", {kBool}},
      {"tinyint", {kInteger, 1}}, {"smallint", {kInteger, 2}},
      {"integer", {kInteger, 4}}, {"int", {kInteger, 4}},
      {"bigint", {kInteger}},     {"hugeint", {kDecimal}},
      {"decimal", {kDecimal}},    {"numeric", {kDecimal}},
      {"double", {kReal}},        {"float", {kReal}},
      {"real", {kReal}},          {"varchar", {kText}},
      {"text", {kText}},          {"string", {kText}},
      {"date", {kDate}},          {"timestamp", {kTime}},
      {"datetime", {kTime}},      {"timestamptz", {kZonedTime}},
      {"time", {kTimeOfDay}},     {"interval", {kInterval}}};
  const auto found = kTypes.find(name);
  if (found == kTypes.end()) {
    throw UsageError("there is no type " + raw::Quote(name),
                     "give boolean, integer, bigint, decimal(P, S), double, varchar, date, "
                     "timestamp, timestamptz, time or interval");
  }
  CellType type = TypeOf(found->second.kind);
  type.size = found->second.size;
  if (type.kind != kDecimal || name == "hugeint") return type;
  const uint32_t precision = numbers.empty() ? 18 : numbers[0];
  const uint32_t places = numbers.empty() ? 3 : numbers.size() == 1 ? 0 : numbers[1];
  if (numbers.size() > 2 || precision == 0 || precision > kMostDigits || places > precision) {
    throw UsageError(fmt::format(
        "decimal(P, S) has from 1 to {} digits, of which S are after the point", kMostDigits));
  }
  type.precision = static_cast<uint8_t>(precision);
  type.places = static_cast<uint8_t>(places);
  return type;
}

}  // namespace faro::expressions
