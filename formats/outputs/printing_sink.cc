#include "formats/outputs/printing_sink.h"

#include <faro/detail/abi.h>

#include "formats/columns/json_values.h"
#include "formats/columns/value_text.h"

namespace faro {
namespace {

bool IsPlainList(const CellType& type) {
  return type.kind == CellKind::kList && IsDeclared(type) && !IsNested(type.children.at(0).kind);
}

bool NeedsPrinting(const CellType& type) {
  return type.form == CellForm::kBinary || IsPlainList(type);
}

// It goes piece by piece, so that the other cells may still be of any length.
class PrintingSink final : public Sink {
 public:
  PrintingSink(std::unique_ptr<Sink> sink, std::vector<CellType> types)
      : sink_(std::move(sink)), types_(std::move(types)) {}

  void Put(std::string_view pieces) override {
    printed_.Clear();
    for (const char* at = pieces.data(); at != pieces.data() + pieces.size();) {
      const char* const start = at;
      const uint32_t header = raw::GetVarint(at);
      const bool is_signal = header == detail::kEndOfRow || header == detail::kKindOfCell;
      const bool continues = header % 2 != 0 && !is_signal;
      if (list_.Size() != 0 && !continues) [[unlikely]] {
        EndList();
      }
      if (header == detail::kEndOfRow) next_column_ = 0;
      if (header % 2 == 0) type_ = next_column_ < types_.size() ? &types_[next_column_++] : nullptr;
      const size_t size = is_signal ? header / 2 : detail::SizeOfPiece(header);
      const std::string_view bytes(std::exchange(at, at + size), size);
      if (is_signal || size == 0 || type_ == nullptr || !NeedsPrinting(*type_)) {
        const auto whole = static_cast<size_t>(at - start);
        printed_.Extend(raw::CopyPadded(printed_.Room(whole), start, whole));
      } else if (type_->form == CellForm::kBinary) {
        printed_.AddCell(
            std::string_view(value_.data(), PrintValue(value_.data(), *type_, bytes.data())));
      } else {
        list_.Add(bytes);
      }
    }
    sink_->Put(printed_.View());
  }

  void Finish() override { sink_->Finish(); }

 private:
  void EndList() {
    raw::ByteBuilder text;
    const JsonValue list = ParseJson(list_.View());
    for (const JsonValue& element : list.members) {
      if (&element != list.members.data()) text.Add('|');
      AddListElement(element.text, text);
    }
    printed_.AddCell(text.View());
    list_.Clear();
  }

  std::unique_ptr<Sink> sink_;
  std::vector<CellType> types_;
  size_t next_column_ = 0;
  const CellType* type_ = nullptr;  // Of the current cell.
  raw::ByteBuilder list_;           // As much of it as has come.
  raw::ByteBuilder printed_;
  std::array<char, kLongestValueText + raw::kPadding> value_{};
};

}  // namespace

std::unique_ptr<Sink> PrintingTo(std::unique_ptr<Sink> sink, const std::vector<CellType>& types) {
  if (std::ranges::none_of(types, NeedsPrinting)) return sink;
  return std::make_unique<PrintingSink>(std::move(sink), types);
}

}  // namespace faro
