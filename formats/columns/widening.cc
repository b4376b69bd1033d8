#include "formats/columns/widening.h"

#include <fmt/format.h>

#include <array>

namespace faro {
namespace {

bool HoldsNothing(CellKind kind) { return kind == CellKind::kUnknown || kind == CellKind::kNull; }

// Before the decimal point.
int WholeDigits(const CellType& type) {
  constexpr int kOfLargestInteger = 20;
  if (type.kind == CellKind::kInteger) return kOfLargestInteger;
  return (type.precision != 0 ? type.precision : kUsualPrecision) - type.places;
}

CellType WiderNumber(const CellType& a, const CellType& b) {
  CellType wider{WiderKind(a.kind, b.kind)};
  if (wider.kind == CellKind::kReal) {
    if (a.kind == b.kind) wider.size = static_cast<uint8_t>(std::max(ValueSize(a), ValueSize(b)));
    return wider;
  }
  if (wider.kind == CellKind::kInteger) {
    wider.is_unsigned = a.is_unsigned && b.is_unsigned;
    const auto needed = [&](const CellType& type) {
      return ValueSize(type) * (type.is_unsigned == wider.is_unsigned ? 1 : 2);
    };
    wider.size = static_cast<uint8_t>(std::max(needed(a), needed(b)));
    if (wider.size <= sizeof(int64_t)) return wider;
  }
  const int places = std::max(a.places, b.places);
  // With no precision of its own, a decimal takes as many digits as it is given.
  const bool is_open = (a.kind == CellKind::kDecimal && a.precision == 0) ||
                       (b.kind == CellKind::kDecimal && b.precision == 0);
  const int digits =
      std::min<int>(std::max(WholeDigits(a), WholeDigits(b)) + places, kMostPrecision);
  return {.kind = CellKind::kDecimal,
          .precision = static_cast<uint8_t>(is_open ? 0 : digits),
          .places = static_cast<uint8_t>(places)};
}

CellType WiderTime(const CellType& a, const CellType& b) {
  CellType wider{.kind = WiderKind(a.kind, b.kind), .places = std::max(a.places, b.places)};
  if (a.zone == b.zone) wider.zone = a.zone;
  if (a.size != 0 && b.size != 0) wider.size = std::max(a.size, b.size);
  return wider;
}

// NOLINTBEGIN(misc-no-recursion): types are trees.
std::optional<CellType> WiderNested(const CellType& a, const CellType& b) {
  CellType wider{.kind = a.kind, .children = a.children};
  for (const CellType& child : b.children) {
    const auto same = a.kind == CellKind::kStruct
                          ? std::ranges::find(wider.children, child.name, &CellType::name)
                          : wider.children.begin();
    if (same == wider.children.end()) {
      wider.children.push_back(child);
      continue;
    }
    std::optional<CellType> both = WiderType(*same, child);
    if (!both) return std::nullopt;
    *same = std::move(*both);
  }
  return wider;
}

// Whether they differ only in what changes no cell.
bool HaveOneLayout(const CellType& a, CellType b) {
  b.arrow_field = a.arrow_field;
  return a == b;
}

std::optional<CellType> WiderOfDifferent(const CellType& a, const CellType& b) {
  const auto is_string = [](CellKind kind) {
    return kind == CellKind::kText || kind == CellKind::kBytes;
  };
  if (IsNumeric(a.kind) && IsNumeric(b.kind)) return WiderNumber(a, b);
  if ((HasDate(a.kind) && HasDate(b.kind)) || (a.kind == b.kind && CountsSeconds(a.kind)))
    return WiderTime(a, b);
  if (is_string(a.kind) && is_string(b.kind))
    return CellType{a.kind == b.kind ? a.kind : CellKind::kBytes};
  if (a.kind != b.kind) return std::nullopt;
  return IsNested(a.kind) ? WiderNested(a, b) : CellType{a.kind};
}

}  // namespace

CellKind WiderKind(CellKind a, CellKind b) {
  using enum CellKind;
  if (a == b || HoldsNothing(b)) return a;
  if (HoldsNothing(a)) return b;
  if (IsNumeric(a) && IsNumeric(b)) return a == kReal || b == kReal ? kReal : kDecimal;
  return HasDate(a) && HasDate(b) ? std::max(a, b) : kText;
}

std::optional<CellType> WiderType(const CellType& a, const CellType& b) {
  if (a == b || (HoldsNothing(b.kind) && (a.kind != CellKind::kUnknown || b.kind == a.kind)))
    return a;
  std::optional<CellType> wider = b;
  if (HaveOneLayout(a, b)) {
    wider->arrow_field.clear();
  } else if (!HoldsNothing(a.kind)) {
    wider = WiderOfDifferent(a, b);
    if (!wider) return std::nullopt;
    wider->form = CellForm::kBinary;
    wider = AsText(std::move(*wider));
  }
  wider->name = a.name;
  return wider;
}

std::string NameOfType(const CellType& type) {
  // In the order of CellKind.
  constexpr std::array kNames = {"text",        "null",     "text",      "bytes",
                                 "uuid",        "boolean",  "integer",   "float",
                                 "decimal",     "date",     "timestamp", "timestamp with a zone",
                                 "time of day", "duration", "interval",  "list",
                                 "struct",      "map",      "JSON",      "JSON"};
  std::string name = kNames.at(static_cast<size_t>(type.kind));
  if (type.kind == CellKind::kInteger || type.kind == CellKind::kReal)
    return fmt::format("{}{}-bit {}", type.is_unsigned ? "unsigned " : "", 8 * ValueSize(type),
                       name);
  if (type.kind == CellKind::kDecimal)
    return fmt::format("decimal({}, {})", WholeDigits(type) + type.places, type.places);
  if (type.kind == CellKind::kList) return "list of " + NameOfType(type.children.at(0));
  return name;
}
// NOLINTEND(misc-no-recursion)

}  // namespace faro
