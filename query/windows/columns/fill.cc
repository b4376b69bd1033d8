// --fill: the last cell, up to this row's, that was not missing.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class Fill final : public AddedOfInput {
 public:
  using AddedOfInput::AddedOfInput;

  static std::vector<Computed> Bind(const std::string& text, Binder& binder) {
    return binder.FromEach(text, Use::Loosely("--fill "), "fill_");
  }

  void BeginGroup() override { last_.Clear(); }

  void Write(const RowView& row, const RowView* /*next*/) override {
    if (!IsMissing(OwnColumn(), InputIn(row).cell)) last_.Set(InputIn(row).cell);
    Add(last_.Get());
  }

 private:
  KeptCell last_;
};

const bool kHasFill = Register(AddedKind{"--fill", 8, Fill::Bind, &kOwnType, MakeAdded<Fill>});

}  // namespace
}  // namespace faro::query
