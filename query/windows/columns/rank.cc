// --rank: as SQL's, the number of the first row that ties with this one in all the --sort columns.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class Rank final : public AddedColumn {
 public:
  explicit Rank(const AddedContext& context) : out_(context.out) {}

  static std::vector<Computed> Bind(const std::string& /*text*/, Binder& /*binder*/) {
    return {{.heading = "rank"}};
  }

  void Write(const RowView& row, const RowView* /*next*/) override {
    if (row.number == 1 || row.sort_key != key_) {
      key_ = row.sort_key;
      rank_ = row.number;
    }
    out_.AddNumber(rank_);
  }

 private:
  raw::Writer& out_;
  std::string key_;
  uint64_t rank_ = 0;
};

const bool kHasRank = Register(AddedKind{"--rank", 6, Rank::Bind, &kCountType, MakeAdded<Rank>});

}  // namespace
}  // namespace faro::query
