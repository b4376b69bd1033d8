// The types of the columns that a query computes.
#pragma once

#include "formats/values/cell_reader.h"

namespace faro::query {

struct TypeRule {
  enum class Source : uint8_t {
    kNone,       // The type is the same whatever the argument holds.
    kSameCells,  // The result's cells are some of the argument's, and so are read by its rule.
    kValues,     // It depends on the argument's Column::value_type.
  };

  Source source;
  CellType (*of)(const Column& argument);
};

// The mark that a column's results are written with.
inline char MarkOf(const Column& column) {
  return column.type == ColumnType::kNumber && column.mark == DecimalMark::kComma ? ',' : '.';
}

inline CellType RealFrom(const Column& argument) {
  return {
      .kind = CellKind::kReal, .form = CellForm::kText, .decimal_comma = MarkOf(argument) == ','};
}

// It is exact if the argument's own type is.
inline CellType SumOf(const Column& argument) {
  using enum CellKind;
  CellType type = RealFrom(argument);
  const CellType& own = argument.value_type;
  if (argument.type != ColumnType::kNumber) return type;
  if (own.kind == kInteger || own.kind == kBool)
    type.kind = own.is_unsigned && ValueSize(own) == sizeof(uint64_t) ? kDecimal : kInteger;
  if (own.kind == kDecimal || own.kind == kDuration)
    std::tie(type.kind, type.places) = std::pair(own.kind, own.places);
  if (own.kind == kDuration) type.size = own.size;
  if (own.kind == kDecimal && own.precision > kUsualPrecision) type.precision = kMostPrecision;
  return type;
}

inline constexpr TypeRule kMeanType{TypeRule::Source::kNone, RealFrom};
// Also of a difference.
inline constexpr TypeRule kSumType{TypeRule::Source::kValues, SumOf};
inline constexpr TypeRule kCountType{TypeRule::Source::kNone, [](const Column& /*argument*/) {
                                       return CellType{CellKind::kInteger, CellForm::kText};
                                     }};
inline constexpr TypeRule kOwnType{TypeRule::Source::kSameCells,
                                   [](const Column& argument) { return argument.value_type; }};

}  // namespace faro::query
