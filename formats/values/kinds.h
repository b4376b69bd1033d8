// The kind of a column whose values are of several.
#pragma once

#include <faro/raw/cell_types.h>

#include <algorithm>

namespace faro {

// The narrowest that holds the values of both. kUnknown holds none, and kText all.
inline raw::CellKind WiderKind(raw::CellKind a, raw::CellKind b) {
  using enum raw::CellKind;
  if (a == b || b == kUnknown) return a;
  if (a == kUnknown) return b;
  const auto is_number = [](raw::CellKind kind) {
    return kind == kInteger || kind == kDecimal || kind == kReal;
  };
  const auto is_moment = [](raw::CellKind kind) { return kind >= kDate && kind <= kZonedTime; };
  if (is_number(a) && is_number(b)) return a == kReal || b == kReal ? kReal : kDecimal;
  return is_moment(a) && is_moment(b) ? std::max(a, b) : kText;
}

}  // namespace faro
