#include "formats/arrow/program/column_types.h"

#include <arrow/extension/uuid.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>

namespace faro::arrow_program {
namespace {

using enum CellKind;
using Id = arrow::Type;

bool IsUuid(const arrow::DataType& type) {
  return type.id() == Id::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.uuid";
}

uint8_t PlacesOf(arrow::TimeUnit::type unit) { return static_cast<uint8_t>(3 * unit); }

CellKind KindOf(const arrow::DataType& type) {
  const Id::type id = type.id();
  if (arrow::is_integer(id)) return kInteger;
  if (arrow::is_floating(id)) return kReal;
  if (arrow::is_decimal(id)) return kDecimal;
  if (arrow::is_string(id) || id == Id::STRING_VIEW) return kText;
  if (arrow::is_date(id)) return kDate;
  if (arrow::is_time(id)) return kTimeOfDay;
  if (id == Id::TIMESTAMP)
    return static_cast<const arrow::TimestampType&>(type).timezone().empty() ? kTime : kZonedTime;
  if (id == Id::MAP) return kMap;
  if (arrow::is_list_like(id) || arrow::is_list_view(id)) return kList;
  return id == Id::DURATION ? kDuration
         : id == Id::BOOL   ? kBool
         : id == Id::STRUCT ? kStruct
         : id == Id::NA     ? kNull
                            : kBytes;
}

// NOLINTBEGIN(misc-no-recursion): types are trees.
CellType TypeOfField(const arrow::Field& field) {
  const Type type = WithoutEncoding(field.type());
  CellType cells{.kind = IsUuid(*field.type()) ? kUuid : KindOf(*type),
                 .form = CellForm::kBinary,
                 .is_unsigned = arrow::is_unsigned_integer(type->id()),
                 .name = field.name()};
  if (field.HasMetadata() && field.metadata()->Contains(kIntervalKey)) cells.kind = kInterval;
  if (cells.kind == kInteger || cells.kind == kReal)
    cells.size = static_cast<uint8_t>(type->byte_width());
  if (const auto* const decimal = dynamic_cast<const arrow::DecimalType*>(type.get())) {
    cells.precision = static_cast<uint8_t>(decimal->precision());
    cells.places = static_cast<uint8_t>(decimal->scale());
  } else if (const auto* const timestamp = dynamic_cast<const arrow::TimestampType*>(type.get())) {
    cells.places = PlacesOf(timestamp->unit());
    cells.zone = timestamp->timezone();
  } else if (const auto* const time = dynamic_cast<const arrow::TimeType*>(type.get())) {
    cells.places = PlacesOf(time->unit());
  } else if (const auto* const duration = dynamic_cast<const arrow::DurationType*>(type.get())) {
    cells.places = PlacesOf(duration->unit());
  }
  for (const auto& child : type->fields()) cells.children.push_back(TypeOfField(*child));
  return ArrowLayoutOf(std::move(cells));
}

Type IntegerType(const CellType& type) {
  const arrow::DataTypeVector& all =
      type.is_unsigned ? arrow::UnsignedIntTypes() : arrow::SignedIntTypes();
  return *std::ranges::find_if(all,
                               [&](const Type& each) { return each->byte_width() == type.size; });
}

// With what PlainTypeOf leaves out, if `is_stored`.
Type TypeFor(const CellType& type, bool is_stored) {
  const auto unit = static_cast<arrow::TimeUnit::type>(type.places / 3);
  arrow::FieldVector children;
  for (const CellType& child : type.children) {
    const bool is_element = type.kind == kList && child.name.empty();
    children.push_back(
        arrow::field(is_element ? "element" : child.name, TypeFor(child, is_stored)));
  }
  switch (type.kind) {
    case kNull:
      return is_stored ? arrow::null() : arrow::utf8();
    case kBytes:
      return arrow::binary();
    case kUuid:
      return is_stored ? arrow::extension::uuid() : arrow::fixed_size_binary(type.size);
    case kInterval:
      return arrow::fixed_size_binary(type.size);
    case kBool:
      return arrow::boolean();
    case kInteger:
      return IntegerType(type);
    case kReal:
      return type.size == 8   ? arrow::float64()
             : type.size == 4 ? arrow::float32()
                              : arrow::float16();
    case kDecimal:
      return type.size == 16 ? arrow::decimal128(type.precision, type.places)
                             : arrow::decimal256(type.precision, type.places);
    case kDate:
      return arrow::date32();
    case kTime:
    case kZonedTime:
      return arrow::timestamp(unit, type.kind == kTime ? "" : type.zone);
    case kTimeOfDay:
      return type.size == 4 ? arrow::time32(unit) : arrow::time64(unit);
    case kDuration:
      return arrow::duration(unit);
    case kList:
      return arrow::list(children.at(0));
    case kStruct:
      return arrow::struct_(children);
    case kMap: {
      const arrow::FieldVector& entry = children.at(0)->type()->fields();
      return arrow::map(entry.at(0)->type(), entry.at(1)->type());
    }
    default:
      return is_stored && !type.categories.empty()
                 ? arrow::dictionary(arrow::int32(), arrow::utf8(), type.is_ordered)
                 : arrow::utf8();
  }
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Type WithoutEncoding(Type type) {
  while (type->id() == Id::EXTENSION || type->id() == Id::DICTIONARY) {
    type = type->id() == Id::EXTENSION
               ? static_cast<const arrow::ExtensionType&>(*type).storage_type()
               : static_cast<const arrow::DictionaryType&>(*type).value_type();
  }
  return type;
}

CellType ColumnTypeOf(const arrow::Field& field) {
  CellType column = TypeOfField(field);
  const arrow::Schema alone({field.WithName("")->WithNullable(true)});
  column.arrow_field = Checked(arrow::ipc::SerializeSchema(alone))->ToString();
  return column;
}

std::shared_ptr<arrow::Field> ArrowFieldOf(const CellType& column) {
  if (column.kind == kInterval) {
    return arrow::field(column.name, TypeFor(column, true), true,
                        arrow::key_value_metadata({kIntervalKey}, {""}));
  }
  if (column.arrow_field.empty()) return arrow::field(column.name, TypeFor(column, true));
  arrow::io::BufferReader stored(arrow::Buffer::FromString(column.arrow_field));
  arrow::ipc::DictionaryMemo dictionaries;
  return Checked(arrow::ipc::ReadSchema(&stored, &dictionaries))->field(0)->WithName(column.name);
}

Type PlainTypeOf(const CellType& type) { return TypeFor(type, false); }

}  // namespace faro::arrow_program
