// --lag: the cell of the row before.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class Lag final : public AddedOfInput {
 public:
  using AddedOfInput::AddedOfInput;

  static std::vector<Computed> Bind(const std::string& text, Binder& binder) {
    return binder.FromEach(text, Use::Passing("--lag "), "lag_");
  }

  void BeginGroup() override { previous_.Clear(); }

  void Write(const RowView& row, const RowView* /*next*/) override {
    Add(previous_.Get());
    previous_.Set(InputIn(row).cell);
  }

 private:
  KeptCell previous_;
};

const bool kHasLag = Register(AddedKind{"--lag", 2, Lag::Bind, &kOwnType, MakeAdded<Lag>});

}  // namespace
}  // namespace faro::query
