// Finds the narrowest type that holds a column's values, from its cells one by one.
#pragma once

#include "formats/source.h"
#include "formats/values/row_deriver.h"

namespace faro {

// What the cells seen so far have shown.
struct TypeEvidence {
  CellKind kind = CellKind::kUnknown;
  std::optional<CellType> nested;  // While the arrays or objects have one type.
  int places = 0;
  int64_t whole_digits = 0;
  bool fits_integer = true;
  bool fits_double = true;
  bool has_float_digits = false;  // An exponent, or as many digits as 1/3 gets.
};

class TypeCounts {
 public:
  // The column outlives it. Its request says what the type is wanted for.
  explicit TypeCounts(const ChosenColumn& chosen, TypeEvidence evidence = {});

  // Whether another cell could change the type.
  bool WantsMore(bool in_sample) const;
  void See(Cell cell);

  // For a batch of cells that are `stride` apart: flags each that may change the type as it is
  // now. It is much faster than See.
  void FindNews(const Cell* cells, size_t stride, std::span<uint8_t> is_news) const;

  const TypeEvidence& Evidence() const { return seen_; }
  CellType Type() const;
  // Set by the first value that made the column text, and that a flag could settle. It has no
  // place.
  std::optional<InferenceWarning>& Ambiguity() { return ambiguity_; }

 private:
  char Mark() const { return column_.mark == DecimalMark::kComma ? ',' : '.'; }
  CellKind NarrowestKind() const;
  void SeeNumber(CellKind own, std::string_view text);
  void SeeJson(CellKind own, Cell cell);

  const Column& column_;
  raw::ColumnRequest::Typing typing_;
  CellKind given_;
  bool is_stored_;
  TypeEvidence seen_;
  std::optional<InferenceWarning> ambiguity_;
  CellReader reader_;
  IsoMomentParser moments_;
  std::string scratch_;
};

}  // namespace faro
