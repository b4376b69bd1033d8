#include "formats/arrow/program/arrays.h"

#include <arrow/array/concatenate.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/exec.h>

#include <unordered_map>

namespace faro::arrow_program {
namespace {

using Id = arrow::Type;

Array CastTo(const Array& array, const Type& type, arrow::MemoryPool* pool) {
  if (array->type()->Equals(type)) return array;
  arrow::compute::ExecContext context(pool);
  return Checked(arrow::compute::Cast(*array, type, arrow::compute::CastOptions::Safe(), &context));
}

std::string_view BytesIn(const std::shared_ptr<arrow::Buffer>& buffer, int64_t size) {
  return buffer ? std::string_view(*buffer).substr(0, static_cast<size_t>(size)) : "";
}

bool IsAscii(std::string_view padded) {
  uint64_t all = 0;
  size_t at = 0;
  for (; at + sizeof all <= padded.size(); at += sizeof all)
    all |= detail::Load<uint64_t>(padded.data() + at);
  return ((all | raw::Prefix(padded.data() + at, padded.size() - at)) & 0x8080808080808080) == 0;
}

// Its categories keep their order, and those that no row has.
Array AsDictionary(const arrow::StringArray& texts, const CellType& type, const Type& target) {
  std::unordered_map<std::string_view, int32_t> numbers;
  arrow::StringBuilder values;
  const auto number_of = [&](std::string_view text) {
    const auto [known, is_new] = numbers.try_emplace(text, static_cast<int32_t>(numbers.size()));
    if (is_new) Check(values.Append(text));
    return known->second;
  };
  for (const std::string& category : type.categories) number_of(category);
  arrow::Int32Builder indices;
  for (const std::optional<std::string_view> text : texts)
    Check(text ? indices.Append(number_of(*text)) : indices.AppendNull());
  const auto& dictionary = static_cast<const arrow::DictionaryType&>(*target);
  arrow::MemoryPool* const pool = arrow::default_memory_pool();
  return std::make_shared<arrow::DictionaryArray>(
      target, CastTo(Checked(indices.Finish()), dictionary.index_type(), pool),
      CastTo(Checked(values.Finish()), dictionary.value_type(), pool));
}

// NOLINTBEGIN(misc-no-recursion): types are trees.
Array Import(const CellType& type, const arrow::Field& field, const std::string& column,
             int64_t length, std::span<const std::string_view>& buffers) {
  const auto own = buffers.first(batches::kBuffersOfArray);
  buffers = buffers.subspan(own.size());
  if (type.kind == CellKind::kNull) return Checked(arrow::MakeArrayOfNull(field.type(), length));

  const auto borrow = [&](size_t which) { return std::make_shared<arrow::Buffer>(own[which]); };
  // A field that may not be null has been given nulls only where its struct is.
  arrow::BufferVector parts = {
      own[batches::kValidity].empty() || !field.nullable() ? nullptr : borrow(batches::kValidity)};
  if (HasOffsets(type)) parts.push_back(borrow(batches::kOffsets));
  if (!IsNested(type.kind)) parts.push_back(borrow(batches::kValues));

  const Type stored = WithoutEncoding(field.type());
  arrow::ArrayDataVector children;
  const int64_t items = HasOffsets(type) ? batches::ValueAt<int32_t>(own[batches::kOffsets],
                                                                     static_cast<size_t>(length))
                                         : length;
  for (int i = 0; const CellType& child : type.children)
    children.push_back(Import(child, *stored->field(i++), column, items, buffers)->data());
  const Type plain = !IsNested(type.kind)           ? PlainTypeOf(type)
                     : type.kind == CellKind::kList ? arrow::list(stored->field(0))
                                                    : stored;
  Array array = arrow::MakeArray(arrow::ArrayData::Make(plain, length, parts, children));
  if (type.kind == CellKind::kText && !IsAscii(own[batches::kValues]) &&
      !array->ValidateFull().ok()) {
    throw FatalError("Parquet's text has to be UTF-8, and that of column " + column + " is not",
                     "name the input's encoding with --encoding, or write CSV");
  }
  if (field.type()->id() == Id::DICTIONARY && type.kind == CellKind::kText)
    return AsDictionary(static_cast<const arrow::StringArray&>(*array), type, field.type());
  if (field.type()->id() != Id::EXTENSION)
    return CastTo(array, field.type(), arrow::default_memory_pool());
  return arrow::ExtensionType::WrapArray(field.type(),
                                         CastTo(array, stored, arrow::default_memory_pool()));
}

}  // namespace

void ArrayExporter::Add(Array array, const CellType& type) {
  if (array->type_id() == Id::EXTENSION)
    array = static_cast<const arrow::ExtensionArray&>(*array).storage();
  // A damaged file may have indices that point outside it.
  if (array->type_id() == Id::DICTIONARY) Check(array->ValidateFull());
  if (type.kind == CellKind::kList) {
    array = CastTo(array, arrow::list(array->type()->field(0)), pool_);
  } else if (!IsNested(type.kind)) {
    array = CastTo(array, PlainTypeOf(type), pool_);
  }
  if (array->offset() != 0) array = Checked(arrow::Concatenate({array}, pool_));
  arrays_.push_back(array);

  const arrow::BufferVector& own = array->data()->buffers;
  const int64_t length = array->length();
  const int64_t bits = (length + 7) / 8;
  static constexpr int32_t kNoOffset = 0;
  const std::string_view offsets =
      !HasOffsets(type) ? ""
      : length == 0 ? std::string_view(reinterpret_cast<const char*>(&kNoOffset), sizeof kNoOffset)
                    : BytesIn(own[1], 4 * (length + 1));
  const int64_t items =
      HasOffsets(type) ? batches::ValueAt<int32_t>(offsets, static_cast<size_t>(length)) : length;
  const std::string_view values =
      IsNested(type.kind) ? ""
      : HasOffsets(type)
          ? BytesIn(own[2], items)
          : BytesIn(own[1], type.kind == CellKind::kBool ? bits : length * type.size);
  buffers.insert(buffers.end(),
                 {array->null_count() != 0 ? BytesIn(own[0], bits) : "", offsets, values, ""});
  for (size_t i = 0; i < type.children.size(); ++i)
    Add(arrow::MakeArray(array->data()->child_data.at(i))->Slice(0, items), type.children[i]);
}
// NOLINTEND(misc-no-recursion)

Array ImportArray(const CellType& type, const arrow::Field& field, int64_t length,
                  std::span<const std::string_view>& buffers) {
  return Import(type, field, field.name(), length, buffers);
}

}  // namespace faro::arrow_program
