// Builds an array in Arrow's layout from cells, without Arrow.
#pragma once

#include "formats/columns/json_values.h"
#include "formats/columns/packet.h"
#include "formats/columns/value_text.h"

namespace faro {

class ArrayBuilder {
 public:
  enum class Layout : uint8_t {
    kArrow,    // That of the cells' kind, for which text is parsed.
    kAsCells,  // Text stays text, so that the cells can be read back just as they were.
  };

  // The column's name is for errors.
  ArrayBuilder(CellType cells, Layout layout, std::string column);

  const CellType& Type() const { return type_; }
  size_t Length() const { return length_; }

  // Throws Error if the type cannot hold the cell.
  void Add(Cell cell) {
    if (cell.size != 0 && cell.kind == CellKind::kUnknown && is_copied_) [[likely]] {
      value_size_ != 0 ? AddValue(cell.data) : AddText(cell.View());
    } else {
      AddWithCare(cell);
    }
  }

  // The same for up to a batch of cells that are `stride` apart, and faster. Returns their bytes.
  size_t AddAll(const Cell* cells, size_t stride, size_t count);

  // These take padded bytes that are in the array's layout already.
  void AddValue(const char* value) {
    values_.Extend(raw::CopyPadded(values_.Room(value_size_), value, value_size_));
    ++length_;
  }
  void AddText(std::string_view text) {
    values_.Extend(raw::CopyPadded(values_.Room(text.size()), text.data(), text.size()));
    offsets_.push_back(static_cast<int32_t>(values_.Size()));
    ++length_;
  }
  void AddBool(bool value);
  void AddNull();
  // A value that the array has no place for.
  void AddOther(CellKind kind, std::string_view text);
  // Returns false, and adds nothing, unless the padded text is a value of a fixed size.
  bool AddParsed(std::string_view text);

  // They are valid until it next changes.
  void AddBuffersTo(batches::Buffers& buffers);
  void Clear();

 private:
  // Each adds cells from the front for as long as they are plain, and returns how many.
  template <size_t kSize>
  size_t AddValues(const Cell* cells, size_t stride, size_t count);
  size_t AddTexts(const Cell* cells, size_t stride, size_t count, size_t bytes);
  size_t AddShorts(const Cell* cells, size_t stride, std::span<const ShortNumber> numbers);

  void AddWithCare(Cell cell);
  void AddJson(const JsonValue& value);
  void AddMembers(const JsonValue& value);
  void AddKey(std::string_view key);
  void AddFromText(std::string_view text);
  [[noreturn]] void Refuse(std::string_view text) const;

  CellType cells_;
  CellType type_;
  std::string column_;
  size_t value_size_;
  bool has_children_;
  bool has_offsets_;
  bool is_copied_;  // Whether a cell's bytes are those of the array.
  std::vector<ArrayBuilder> children_;

  size_t length_ = 0;
  std::vector<uint8_t> validity_;  // Empty while no value is null.
  std::vector<int32_t> offsets_;
  raw::ByteBuilder values_;
  raw::ByteBuilder others_;
  raw::ByteBuilder scratch_;
  ValueParser parser_;
};

}  // namespace faro
