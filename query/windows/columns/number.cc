// --number: the row's place in its group.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class RowNumber final : public AddedColumn {
 public:
  explicit RowNumber(const AddedContext& context) : out_(context.out) {}

  static std::vector<Computed> Bind(const std::string& /*text*/, Binder& /*binder*/) {
    return {{.heading = "number"}};
  }

  void Write(const RowView& row, const RowView* /*next*/) override { out_.AddNumber(row.number); }

 private:
  raw::Writer& out_;
};

const bool kHasNumber =
    Register(AddedKind{"--number", 1, RowNumber::Bind, &kCountType, MakeAdded<RowNumber>});

}  // namespace
}  // namespace faro::query
