#include "formats/columns/array_reader.h"

#include "common/errors/error.h"
#include "formats/columns/json_values.h"
#include "formats/columns/value_text.h"

namespace faro {
namespace {

constexpr std::array<char, 16 + raw::kPadding> kTruths = {'f', 'a', 'l', 's', 'e',
                                                          't', 'r', 'u', 'e'};

Cell NullCell() { return {kTruths.data(), 0}; }

Cell Kept(Cell cell, std::pmr::memory_resource& memory) {
  char* const copy = static_cast<char*>(memory.allocate(cell.size + raw::kPadding, 1));
  raw::Copy(copy, cell.View());
  return {copy, cell.size, cell.kind};
}

void ExpectSound(bool is_sound) {
  if (!is_sound) throw FatalError("a batch of rows is damaged", "run the job again");
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): types are trees.
ArrayReader::ArrayReader(const CellType& type, size_t length,
                         std::span<const std::string_view>& buffers)
    : type_(type),
      value_size_(type.form == CellForm::kBinary ? ValueSize(type) : 0),
      has_offsets_(HasOffsets(type)) {
  ExpectSound(buffers.size() >= batches::kBuffersOfArray && value_size_ <= kLargestValue);
  validity_ = buffers[batches::kValidity];
  offsets_ = buffers[batches::kOffsets];
  values_ = buffers[batches::kValues];
  others_ = buffers[batches::kOthers];
  buffers = buffers.subspan(batches::kBuffersOfArray);
  ExpectSound((validity_.empty() || 8 * validity_.size() >= length) &&
              values_.size() >= length * value_size_);
  const bool has_children = HasChildArrays(type);
  if (has_offsets_) {
    ExpectSound(offsets_.size() / sizeof(uint32_t) > length);
    bool is_ordered = true;
    for (size_t row = 0; row < length; ++row) is_ordered &= Offset(row) <= Offset(row + 1);
    length = Offset(length);
    ExpectSound(is_ordered && (has_children || length <= values_.size()));
  } else if (type.kind == CellKind::kBool) {
    ExpectSound(8 * values_.size() >= length);
  }
  if (!has_children) return;
  for (const CellType& child : type.children) children_.emplace_back(child, length, buffers);
}

Cell ArrayReader::ValueAt(size_t row) const {
  if (value_size_ != 0) return {values_.data() + row * value_size_, value_size_};
  if (has_offsets_)
    return Cell::OfText({values_.data() + Offset(row), values_.data() + Offset(row + 1)});
  return (values_[row / 8] >> row % 8 & 1) != 0 ? Cell(kTruths.data() + 5, 4)
                                                : Cell(kTruths.data(), 5);
}

void ArrayReader::AddJson(size_t row, raw::ByteBuilder& json) const {
  if (IsNull(row)) return json.Add("null");
  if (type_.kind == CellKind::kBool) return json.Add(ValueAt(row).View());
  if (!IsNested(type_.kind)) return AddJsonValue(type_, ValueAt(row), json);
  json.Add(type_.kind == CellKind::kList ? '[' : '{');
  const size_t start = json.Size();
  const auto separate = [&] { json.Add(json.Size() == start ? "" : ","); };
  if (type_.kind == CellKind::kStruct) {
    for (const ArrayReader& field : children_) {
      separate();
      std::string name = field.type_.name;
      name.reserve(name.size() + raw::kPadding);
      AddJsonString(name, json);
      json.Add(':');
      field.AddJson(row, json);
    }
  }
  for (size_t i = has_offsets_ ? Offset(row) : 0; has_offsets_ && i < Offset(row + 1); ++i) {
    separate();
    const ArrayReader& items = children_.at(0);
    if (type_.kind == CellKind::kMap) items.children_.at(0).AddJsonKey(i, json);
    (type_.kind == CellKind::kMap ? items.children_.at(1) : items).AddJson(i, json);
  }
  json.Add(type_.kind == CellKind::kList ? ']' : '}');
}

// JSON's keys are strings, so any other stands in one.
void ArrayReader::AddJsonKey(size_t row, raw::ByteBuilder& json) const {
  raw::ByteBuilder key;
  AddJson(row, key);
  key.View().starts_with('"') ? json.Add(key.View()) : AddJsonString(key.View(), json);
  json.Add(':');
}

void ArrayReader::Read(std::span<const std::string> path, CellForm form,
                       const Target& target) const {
  if (!path.empty()) return ReadField(path, form, target);
  if (HasChildArrays(type_)) {
    raw::ByteBuilder json;
    target.Fill([&](size_t row) {
      json.Clear();
      if (!IsNull(row)) AddJson(row, json);
      return Kept(Cell::Of(json.View()), target.memory);
    });
  } else if (value_size_ != 0 && form != CellForm::kBinary) {
    std::array<char, kLongestValueText> text{};
    target.Fill([&](size_t row) {
      if (IsNull(row)) return NullCell();
      const char* const end = PrintValue(text.data(), type_, ValueAt(row).data);
      return Kept(Cell::Of({text.data(), end}), target.memory);
    });
  } else if (value_size_ != 0) {
    target.Fill([values = values_.data(), size = value_size_](size_t row) {
      return Cell(values + row * size, size);
    });
    ClearNulls(target);
  } else if (has_offsets_) {
    // Text as it was written has no empty values.
    const CellKind of_empty = form == CellForm::kAsWritten ? CellKind::kUnknown : CellKind::kText;
    target.Fill([values = values_.data(), offsets = offsets_, of_empty](size_t row) {
      const auto begin = batches::ValueAt<uint32_t>(offsets, row);
      const uint32_t size = batches::ValueAt<uint32_t>(offsets, row + 1) - begin;
      return Cell(values + begin, size, size == 0 ? of_empty : CellKind::kUnknown);
    });
    ClearNulls(target);
  } else {
    target.Fill([&](size_t row) { return IsNull(row) ? NullCell() : ValueAt(row); });
  }
  ReadOthers(target);
}

void ArrayReader::ReadField(std::span<const std::string> path, CellForm form,
                            const Target& target) const {
  if (type_.form != CellForm::kBinary && type_.kind == CellKind::kStruct) {
    target.Fill([&](size_t row) {
      if (IsNull(row)) return NullCell();
      const JsonValue whole = ParseJson(ValueAt(row).View());
      const JsonValue* field = &whole;
      for (const std::string& name : path) field = field != nullptr ? field->Find(name) : nullptr;
      return field != nullptr ? Kept(field->AsCell(), target.memory) : NullCell();
    });
    return;
  }
  const auto field = std::ranges::find_if(
      children_, [&](const ArrayReader& child) { return child.type_.name == path[0]; });
  if (field == children_.end() || type_.kind != CellKind::kStruct)
    return target.Fill([](size_t /*row*/) { return NullCell(); });
  field->Read(path.subspan(1), form, target);
  ClearNulls(target);
}
// NOLINTEND(misc-no-recursion)

void ArrayReader::ClearNulls(const Target& target) const {
  if (validity_.empty()) return;
  for (size_t i = 0; i < target.rows; ++i) {
    Cell& cell = target.cells[i * target.stride];
    const bool is_null = IsNull(target.RowAt(i));
    cell.size = is_null ? 0 : cell.size;
    cell.kind = is_null ? CellKind::kUnknown : cell.kind;
  }
}

void ArrayReader::ReadOthers(const Target& target) const {
  constexpr size_t kHeadSize = 3 * sizeof(uint32_t);
  for (std::string_view rest = others_; !rest.empty();) {
    ExpectSound(rest.size() >= kHeadSize);
    const size_t row = batches::ValueAt<uint32_t>(rest, 0);
    size_t place = row - target.first_row;
    if (target.chosen != nullptr) {
      const std::span chosen(target.chosen, target.rows);
      place = static_cast<size_t>(std::ranges::lower_bound(chosen, place) - chosen.begin());
    }
    const auto kind = static_cast<CellKind>(batches::ValueAt<uint32_t>(rest, 1));
    const std::string_view text = rest.substr(kHeadSize, batches::ValueAt<uint32_t>(rest, 2));
    if (place < target.rows && target.RowAt(place) == row)
      target.cells[place * target.stride] = {text.data(), text.size(), kind};
    rest.remove_prefix(kHeadSize + text.size());
  }
}

}  // namespace faro
