// --lead: the cell of the row after.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class Lead final : public AddedOfInput {
 public:
  using AddedOfInput::AddedOfInput;

  static std::vector<Computed> Bind(const std::string& text, Binder& binder) {
    return binder.FromEach(text, Use::Passing("--lead "), "lead_");
  }

  bool LooksAhead() const override { return true; }

  void Write(const RowView& /*row*/, const RowView* next) override {
    if (next != nullptr) Add(InputIn(*next).cell);
  }
};

const bool kHasLead =
    Register(AddedKind{"--lead", 7, Lead::Bind, &kOwnType, MakeAdded<Lead>, true});

}  // namespace
}  // namespace faro::query
