#include "formats/arrow/program/column_types.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>

namespace faro::arrow_program {
namespace {

using enum raw::CellKind;

constexpr int kMostDigits = 38;  // Of a decimal that Spark and DuckDB read.

raw::CellKind KindOf(const arrow::DataType& type) {
  using Id = arrow::Type;
  const Id::type id = type.storage_id();
  if (arrow::is_integer(id) || id == Id::DURATION) return kInteger;
  if (id == Id::FLOAT || id == Id::DOUBLE) return kReal;
  if (id == Id::DECIMAL128 || id == Id::DECIMAL256) return kDecimal;
  if (id == Id::BOOL) return kBool;
  if (id == Id::DATE32) return kDate;
  if (type.id() == Id::TIMESTAMP)
    return static_cast<const arrow::TimestampType&>(type).timezone().empty() ? kTime : kZonedTime;
  if (type.id() == Id::TIME32 || type.id() == Id::TIME64) return kTime;
  const bool is_text = arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id) ||
                       id == Id::FIXED_SIZE_BINARY || id == Id::NA;
  return is_text ? kText : kUnknown;
}

}  // namespace

raw::CellType CellTypeOf(Type type) {
  if (type->id() == arrow::Type::DICTIONARY)
    type = static_cast<const arrow::DictionaryType&>(*type).value_type();
  raw::CellType cell{.kind = KindOf(*type), .marked = true, .declared = true};
  if (arrow::is_decimal(type->id()))
    cell.places = static_cast<uint8_t>(
        std::clamp(static_cast<const arrow::DecimalType&>(*type).scale(), 0, UINT8_MAX));
  cell.stored =
      Checked(arrow::ipc::SerializeSchema(*arrow::schema({arrow::field("", type)})))->ToString();
  return cell;
}

Type ArrowTypeOf(const raw::CellType& type) {
  if (!type.stored.empty()) {
    arrow::io::BufferReader stored(arrow::Buffer::FromString(type.stored));
    arrow::ipc::DictionaryMemo no_dictionaries;
    return Checked(arrow::ipc::ReadSchema(&stored, &no_dictionaries))->field(0)->type();
  }
  const auto unit = type.places > 6 ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
  switch (type.kind) {
    case kInteger:
      return arrow::int64();
    case kReal:
      return arrow::float64();
    case kDecimal:
      return type.places <= kMostDigits ? arrow::decimal128(kMostDigits, type.places)
                                        : arrow::decimal256(2 * kMostDigits, type.places);
    case kBool:
      return arrow::boolean();
    case kDate:
      return arrow::date32();
    case kTime:
      return arrow::timestamp(unit);
    case kZonedTime:
      return arrow::timestamp(unit, "UTC");
    default:
      return arrow::utf8();
  }
}

}  // namespace faro::arrow_program
