// --session: a count that rises after each longer gap.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class Session final : public AddedColumn {
 public:
  explicit Session(const AddedContext& context)
      : out_(context.out), sessions_(context.computed.argument) {}

  static std::vector<Computed> Bind(const std::string& text, Binder& binder) {
    const Gap gap = ParseGap(text, "--session");
    binder.UseClock("--session", gap);
    return {{.heading = "session", .argument = gap.number}};
  }

  void BeginGroup() override { sessions_.BeginGroup(); }

  void Write(const RowView& row, const RowView* /*next*/) override {
    if (const uint64_t session = sessions_.Next(row.clock); session != 0) out_.AddNumber(session);
  }

 private:
  raw::Writer& out_;
  SessionCounter sessions_;
};

const bool kHasSession =
    Register(AddedKind{"--session", 5, Session::Bind, &kCountType, MakeAdded<Session>});

}  // namespace
}  // namespace faro::query
