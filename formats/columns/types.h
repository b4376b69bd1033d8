// What is asked of a column's type. It is all inline, since the Arrow program links no library of
// Faro's.
#pragma once

#include <faro/raw/cell_types.h>

#include <algorithm>

namespace faro {

using raw::Cell;
using raw::CellForm;
using raw::CellKind;
using raw::CellType;

inline constexpr uint8_t kUsualPrecision = 38;  // The most that Spark and DuckDB read.
inline constexpr uint8_t kMostPrecision = 76;

constexpr bool IsNumeric(CellKind kind) {
  return kind == CellKind::kInteger || kind == CellKind::kReal || kind == CellKind::kDecimal;
}
constexpr bool IsTimestamp(CellKind kind) {
  return kind == CellKind::kTime || kind == CellKind::kZonedTime;
}
constexpr bool HasDate(CellKind kind) { return kind == CellKind::kDate || IsTimestamp(kind); }
constexpr bool CountsSeconds(CellKind kind) {
  return IsTimestamp(kind) || kind == CellKind::kTimeOfDay || kind == CellKind::kDuration;
}
constexpr bool IsNested(CellKind kind) {
  return kind == CellKind::kList || kind == CellKind::kStruct || kind == CellKind::kMap;
}

// The kinds whose cells may be binary. Those of any other are always text.
constexpr bool HasBinaryCells(CellKind kind) {
  return IsNumeric(kind) || HasDate(kind) || CountsSeconds(kind);
}

// Whether a file or an operation has declared the type, so that nothing is left to infer.
inline bool IsDeclared(const CellType& type) {
  return type.form == CellForm::kText || type.form == CellForm::kBinary;
}

// The bytes of each value in Arrow's layout, or 0 where they vary or are bits.
inline size_t ValueSize(const CellType& type) {
  if (type.size != 0) return type.size;
  switch (type.kind) {
    case CellKind::kDate:
      return 4;
    case CellKind::kTimeOfDay:
      return type.places <= 3 ? 4 : 8;
    case CellKind::kInterval:
      return 12;
    case CellKind::kUuid:
      return 16;
    case CellKind::kDecimal:
      return type.precision > kUsualPrecision ? 32 : 16;
    default:
      return HasBinaryCells(type.kind) ? 8 : 0;
  }
}

// Whether an array of the type is followed by its children's.
inline bool HasChildArrays(const CellType& type) {
  return type.form == CellForm::kBinary && IsNested(type.kind);
}

// Whether its values vary in length.
inline bool HasOffsets(const CellType& type) {
  return type.form != CellForm::kBinary ||
         (ValueSize(type) == 0 && type.kind != CellKind::kBool && type.kind != CellKind::kStruct);
}

// The type of an array in Arrow's own layout for these values, with nothing left open.
inline CellType ArrowLayoutOf(CellType type) {  // NOLINT(misc-no-recursion)
  if (type.kind == CellKind::kUnknown || type.kind == CellKind::kJson) type.kind = CellKind::kText;
  if (type.kind == CellKind::kDecimal && type.precision == 0)
    type.precision = type.places <= kUsualPrecision ? kUsualPrecision : kMostPrecision;
  if (CountsSeconds(type.kind) && type.form != CellForm::kBinary && type.arrow_field.empty() &&
      type.size == 0)
    type.places = type.places > 6 ? 9 : 6;
  if (type.kind == CellKind::kZonedTime && type.zone.empty()) type.zone = "UTC";
  type.size = static_cast<uint8_t>(ValueSize(type));
  type.form = CellForm::kBinary;
  type.decimal_comma = false;
  for (CellType& child : type.children) child = ArrowLayoutOf(std::move(child));
  return type;
}

// The same values as text.
inline CellType AsText(CellType type) {  // NOLINT(misc-no-recursion)
  if (type.form == CellForm::kBinary) type.form = CellForm::kText;
  for (CellType& child : type.children) child = AsText(std::move(child));
  return type;
}

// The type of the cells that are read from an array of this one.
inline CellType CellsOf(CellType array) {
  return HasBinaryCells(array.kind) ? array : AsText(std::move(array));
}

}  // namespace faro
