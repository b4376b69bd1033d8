#include "formats/columns/array_builder.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "formats/columns/widening.h"
#include "formats/values/short_numbers.h"

namespace faro {
namespace {

bool IsPlain(Cell cell) { return cell.size != 0 && cell.kind == CellKind::kUnknown; }

// Whether its values can be made from a ShortNumber.
bool TakesShorts(const CellType& type) {
  if (type.kind == CellKind::kDate) return type.size == sizeof(int32_t);
  return type.size == sizeof(int64_t) && !type.is_unsigned &&
         (type.kind == CellKind::kInteger || type.kind == CellKind::kReal ||
          IsTimestamp(type.kind));
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): types are trees.
ArrayBuilder::ArrayBuilder(CellType cells, Layout layout, std::string column)
    : cells_(std::move(cells)),
      type_(layout == Layout::kArrow ? ArrowLayoutOf(cells_) : cells_),
      column_(std::move(column)),
      value_size_(type_.form == CellForm::kBinary ? ValueSize(type_) : 0),
      has_children_(HasChildArrays(type_)),
      has_offsets_(HasOffsets(type_)),
      is_copied_(cells_.form == CellForm::kBinary || (has_offsets_ && !has_children_)) {
  if (has_children_) {
    for (const CellType& child : cells_.children)
      children_.emplace_back(AsText(child), layout, column_);
  }
  Clear();
}

size_t ArrayBuilder::AddAll(const Cell* cells, size_t stride, size_t count) {
  size_t bytes = 0;
  for (size_t row = 0; row < count; ++row) bytes += cells[row * stride].size;
  std::array<ShortNumber, raw::kBatchRecords> room;
  const std::span numbers = std::span(room).first(count);
  const bool parses = !is_copied_ && type_.form == CellForm::kBinary && TakesShorts(type_);
  if (parses && HasDate(type_.kind)) ParseIsoMoments(cells, stride, numbers);
  if (parses && !HasDate(type_.kind))
    ParseShortNumbers(cells, stride, cells_.decimal_comma ? ',' : '.', numbers);

  for (size_t row = 0; row < count; ++row) {
    const Cell* const rest = cells + row * stride;
    if (!IsPlain(*rest)) {
      AddWithCare(*rest);
      continue;
    }
    if (parses) {
      row += AddShorts(rest, stride, numbers.subspan(row));
    } else if (is_copied_ && value_size_ == 0) {
      row += AddTexts(rest, stride, count - row, bytes);
    } else if (is_copied_ && value_size_ == sizeof(int64_t)) {
      row += AddValues<sizeof(int64_t)>(rest, stride, count - row);
    } else if (is_copied_ && value_size_ == sizeof(int32_t)) {
      row += AddValues<sizeof(int32_t)>(rest, stride, count - row);
    }
    if (row < count) Add(cells[row * stride]);
  }
  return bytes;
}

template <size_t kSize>
size_t ArrayBuilder::AddValues(const Cell* cells, size_t stride, size_t count) {
  char* const out = values_.Room(count * kSize);
  size_t row = 0;
  for (; row < count && IsPlain(*cells); ++row, cells += stride)
    std::memcpy(out + row * kSize, cells->data, kSize);
  values_.Extend(out + row * kSize);
  length_ += row;
  return row;
}

size_t ArrayBuilder::AddTexts(const Cell* cells, size_t stride, size_t count, size_t bytes) {
  char* out = values_.Room(bytes);
  const char* const start = values_.View().data();
  std::array<int32_t, raw::kBatchRecords> ends;
  size_t row = 0;
  for (; row < count && IsPlain(*cells); ++row, cells += stride) {
    out = raw::CopyPadded(out, cells->data, cells->size);
    ends[row] = static_cast<int32_t>(out - start);
  }
  values_.Extend(out);
  offsets_.insert(offsets_.end(), ends.begin(), ends.begin() + row);
  length_ += row;
  return row;
}

size_t ArrayBuilder::AddShorts(const Cell* cells, size_t stride,
                               std::span<const ShortNumber> numbers) {
  // `value_of` gives nothing where only the general parser is sure.
  const auto add = [&](auto value_of) {
    char* out = values_.Room(numbers.size() * value_size_);
    size_t row = 0;
    for (; row < numbers.size() && numbers[row].places != kNotShort && IsPlain(*cells);
         ++row, cells += stride) {
      const auto value = value_of(numbers[row], *cells);
      if (!value) break;
      out = detail::Store(out, *value);
    }
    values_.Extend(out);
    length_ += row;
    return row;
  };
  if (type_.kind == CellKind::kReal) {
    // The quotient of two exact doubles is the nearest one. Only the text has the sign of a zero.
    return add([](ShortNumber number, Cell cell) -> std::optional<double> {
      if (std::abs(number.units) > int64_t{1} << 53 || (number.units == 0 && *cell.data == '-'))
        return std::nullopt;
      return static_cast<double>(number.units) / static_cast<double>(kPowersOfTen[number.places]);
    });
  }
  if (type_.kind == CellKind::kDate) {
    return add([](ShortNumber seconds, Cell /*cell*/) -> std::optional<int32_t> {
      constexpr int64_t kDay = int64_t{24} * 60 * 60;
      if (seconds.places != 0 || seconds.units % kDay != 0) return std::nullopt;
      return static_cast<int32_t>(seconds.units / kDay);
    });
  }
  const uint32_t places = type_.kind == CellKind::kInteger ? 0 : type_.places;
  return add([places](ShortNumber number, Cell /*cell*/) -> std::optional<int64_t> {
    int64_t value = 0;
    if (number.places > places ||
        __builtin_mul_overflow(number.units, kPowersOfTen[places - number.places], &value))
      return std::nullopt;
    return value;
  });
}

void ArrayBuilder::AddWithCare(Cell cell) {
  if (cell.IsNull()) return AddNull();
  if (type_.form == CellForm::kJson && cell.size != 0) return AddOther(cell.kind, cell.View());
  if (has_offsets_ && !has_children_) return AddText(cell.View());
  const std::optional<std::string_view> text = PlainText(cells_, cell, scratch_);
  if (!text) return AddNull();
  has_children_ ? AddJson(ParseJson(*text)) : AddFromText(*text);
}

void ArrayBuilder::AddFromText(std::string_view text) {
  if (type_.kind == CellKind::kBool) return AddBool(text.starts_with('t') || text.starts_with('T'));
  if (!AddParsed(text)) Refuse(text);
}

bool ArrayBuilder::AddParsed(std::string_view text) {
  char* const value = values_.Room(kLargestValue);
  if (value_size_ == 0 || !parser_.Parse(type_, text, value)) return false;
  values_.Extend(value + value_size_);
  ++length_;
  return true;
}

void ArrayBuilder::AddJson(const JsonValue& value) {
  if (value.kind == JsonValue::Kind::kNull) return AddNull();
  if (has_children_) return AddMembers(value);
  if (!has_offsets_) return AddFromText(value.text);
  if (type_.kind != CellKind::kBytes) return AddText(value.text);
  scratch_.Clear();
  AddUnescapedBytes(value.text, scratch_);
  AddText(scratch_.View());
}

void ArrayBuilder::AddMembers(const JsonValue& value) {
  using enum JsonValue::Kind;
  if (value.kind != (type_.kind == CellKind::kList ? kArray : kObject)) Refuse(value.text);
  ++length_;
  if (type_.kind == CellKind::kStruct) {
    for (ArrayBuilder& field : children_) {
      const JsonValue* const member = value.Find(field.type_.name);
      member != nullptr ? field.AddJson(*member) : field.AddNull();
    }
    return;
  }
  ArrayBuilder& items = children_.at(0);
  for (const JsonValue& member : value.members) {
    if (type_.kind == CellKind::kList) {
      items.AddJson(member);
      continue;
    }
    items.children_.at(0).AddKey(member.key);
    items.children_.at(1).AddJson(member);
    ++items.length_;
  }
  offsets_.push_back(static_cast<int32_t>(items.length_));
}

void ArrayBuilder::AddKey(std::string_view key) {
  if (has_children_) {
    throw FatalError(fmt::format("column {} has a map whose keys are nested values", column_),
                     "make it a list of structs");
  }
  AddJson({JsonValue::Kind::kString, key});
}

void ArrayBuilder::AddBool(bool value) {
  if (length_ % 8 == 0) values_.Add('\0');
  char& bits = values_.Room(0)[-1];
  bits = static_cast<char>(bits | (value ? 1 << length_ % 8 : 0));
  ++length_;
}

void ArrayBuilder::AddNull() {
  validity_.resize(length_ / 8 + 1, UINT8_MAX);
  validity_.back() ^= static_cast<uint8_t>(1U << length_ % 8);
  if (has_offsets_) {
    offsets_.push_back(offsets_.back());
  } else if (type_.kind == CellKind::kBool) {
    return AddBool(false);
  } else if (has_children_) {
    for (ArrayBuilder& field : children_) field.AddNull();
  } else {
    values_.Extend(std::fill_n(values_.Room(value_size_), value_size_, '\0'));
  }
  ++length_;
}

void ArrayBuilder::AddOther(CellKind kind, std::string_view text) {
  for (const size_t word : {length_, static_cast<size_t>(kind), text.size()})
    others_.AddPlain(static_cast<uint32_t>(word));
  others_.Add(text);
  AddNull();
}

void ArrayBuilder::AddBuffersTo(batches::Buffers& buffers) {
  if (!validity_.empty()) validity_.resize((length_ + 7) / 8, UINT8_MAX);
  buffers.insert(buffers.end(), {batches::BytesOf(validity_), batches::BytesOf(offsets_),
                                 values_.View(), others_.View()});
  for (ArrayBuilder& child : children_) child.AddBuffersTo(buffers);
}

void ArrayBuilder::Clear() {
  length_ = 0;
  validity_.clear();
  offsets_.assign(has_offsets_ ? 1 : 0, 0);
  values_.Clear();
  others_.Clear();
  for (ArrayBuilder& child : children_) child.Clear();
}
// NOLINTEND(misc-no-recursion)

void ArrayBuilder::Refuse(std::string_view text) const {
  throw FatalError(fmt::format("{} does not fit the column {}, whose type is {}", raw::Quote(text),
                               column_, NameOfType(type_)),
                   "write CSV or JSON Lines, which hold any value");
}

}  // namespace faro
