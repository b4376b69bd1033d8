// Between Arrow's types and Faro's.
#pragma once

#include "formats/arrow/program/conversation.h"

namespace faro::arrow_program {

using Type = std::shared_ptr<arrow::DataType>;

// Its `stored` gives the type back. The kind is unknown for one that cells cannot hold, such as a
// list.
raw::CellType CellTypeOf(Type type);
Type ArrowTypeOf(const raw::CellType& type);

inline bool IsUuid(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.uuid";
}

// The decimal places of a second.
inline int PlacesOf(arrow::TimeUnit::type unit) { return 3 * static_cast<int>(unit); }

}  // namespace faro::arrow_program
