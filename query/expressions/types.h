// The types of expressions, which are those of columns.
//
// An integer or a decimal of CellForm::kText is open: it comes from text, so each value has its own
// number of decimal places, and the type has only those that a sample showed.
#pragma once

#include <optional>
#include <span>

#include "formats/columns/types.h"

namespace faro::expressions {

constexpr bool IsExact(CellKind kind) {
  return kind == CellKind::kInteger || kind == CellKind::kDecimal;
}
constexpr bool IsMoment(CellKind kind) { return HasDate(kind) || kind == CellKind::kTimeOfDay; }
// A duration is an interval that is known to have no months.
constexpr bool IsLength(CellKind kind) {
  return kind == CellKind::kDuration || kind == CellKind::kInterval;
}
inline bool IsOpen(const CellType& type) {
  return IsExact(type.kind) && type.form != CellForm::kBinary;
}

// With the usual size and places.
inline CellType TypeOf(CellKind kind) {
  return {.kind = kind,
          .form = HasBinaryCells(kind) ? CellForm::kBinary : CellForm::kText,
          .places = static_cast<uint8_t>(CountsSeconds(kind) ? 6 : 0)};
}

inline CellType ListOf(CellType element) {
  return {.kind = CellKind::kList, .form = CellForm::kText, .children = {std::move(element)}};
}

// The type in which a column's values, or a list's, are computed with.
CellType Widened(const CellType& stored);

// One that holds the values of both, if SQL would convert them to it unasked.
std::optional<CellType> CommonType(const CellType& a, const CellType& b);

// By SQL's name for it, with the numbers in brackets after that. Throws a usage Error.
CellType TypeNamed(const std::string& name, std::span<const uint32_t> numbers);

// For messages, as in "a date".
std::string Describe(const CellType& type);

}  // namespace faro::expressions
