#include "query/functions/binding.h"

namespace faro::query {
namespace {

class PassingBuilder {
 public:
  PassingBuilder(Catalog& catalog, Binder& binder, RowPlan& plan)
      : catalog_(catalog), binder_(binder), plan_(plan), passing_(plan.passing.emplace()) {}

  void Build(const Apply& apply, const std::vector<AttributeId>& columns, bool skips_bad_records) {
    for (const AttributeId id : columns) Pass(id);
    passing_.row_width = static_cast<uint32_t>(passing_.columns.size());
    for (const KeyColumn& key : plan_.by) PassKey(key);
    binder_.Settle();
    using Typing = raw::ColumnRequest::Typing;
    SettleTypes(apply.takes_columns      ? Typing::kExact
                : apply.function.empty() ? Typing::kEach
                                         : Typing::kSample);
    for (size_t i = 0; i < plan_.by.size(); ++i)
      GroupByValue(plan_.by[i], passing_.columns[passing_.keys[i]]);
    if (!plan_.by.empty() && plan_.by[0].column.type == ColumnType::kText &&
        !plan_.by[0].descending && plan_.by[0].column.cell_type.form == CellForm::kAsWritten)
      passing_.columns[passing_.keys[0]].opens_key = true;
    for (const Passed& passed : passing_.columns) {
      if (!passed.opens_key) plan_.written.push_back(passed.column.cell);
      if (skips_bad_records && passed.column.value_type.kind != CellKind::kText &&
          !IsReadAsText(passed.column.type))
        plan_.checked.push_back(passed.column);
    }
  }

 private:
  bool IsOf(const Column& column, AttributeId id, Period bucket) const {
    return binder_.RequestOf(column).index == id && Period::Of(binder_.RequestOf(column)) == bucket;
  }

  // A column is read as it is sorted, and as it is grouped if it has a type for that.
  void Pass(AttributeId id) {
    Passed passed{.is_given = catalog_.GivenKind(id).has_value()};
    for (const auto* keys : {&plan_.by, &plan_.sort}) {
      for (const KeyColumn& key : *keys) {
        const raw::ColumnRequest& request = binder_.RequestOf(key.column);
        if (passed.is_given || !IsOf(key.column, id, {}) ||
            IsDeclared(catalog_.AsItIs(id).cell_type) ||
            (keys == &plan_.by && !request.spelling.empty()))
          continue;
        passed.column = key.column;
        passed.is_sorted = true;
      }
    }
    // A declared string is one, whatever it looks like.
    const CellType& cells = catalog_.AsItIs(id).cell_type;
    const bool is_string = IsDeclared(cells) && !HasBinaryCells(cells.kind) && !passed.is_given;
    if (!passed.is_sorted)
      passed.column =
          binder_.Request({id}, is_string ? Use::Passing("--select ") : Use::Loosely("--select "));
    passing_.columns.push_back(std::move(passed));
  }

  // A row has the whole of a time, and the key its bucket.
  void PassKey(const KeyColumn& key) {
    const AttributeId id = binder_.RequestOf(key.column).index;
    const auto is_it = [&](const Passed& passed) { return IsOf(passed.column, id, key.bucket); };
    const auto place = static_cast<uint32_t>(std::ranges::find_if(passing_.columns, is_it) -
                                             passing_.columns.begin());
    if (place == passing_.columns.size())
      !key.bucket ? Pass(id) : passing_.columns.push_back({key.column});
    passing_.columns[place].is_key = true;
    passing_.keys.push_back(place);
  }

  void SettleTypes(raw::ColumnRequest::Typing typing) {
    std::vector<raw::ColumnRequest> requests;
    std::vector<Passed*> typed;
    for (Passed& passed : passing_.columns) {
      raw::ColumnRequest request = binder_.RequestOf(passed.column);
      Column& column = passed.column = binder_.Settled(passed.column);
      column.remedy.clear();
      column.input_zone.clear();
      if (!passed.is_sorted) column.spelling.clear();
      if (request.bucket != raw::TimeUnit::kNone) continue;
      // The user has said that it is text.
      if (passed.is_sorted && IsReadAsText(column.type) && request.guess == Use::Guess::kNone)
        request.given_kind = CellKind::kText;
      requests.push_back(std::move(request));
      typed.push_back(&passed);
    }
    for (size_t i = 0; CellType & type : catalog_.ValueTypes(requests, typing)) {
      Column& column = typed[i]->column;
      const std::optional<CellKind> given = catalog_.GivenKind(requests[i++].index);
      if (given && IsDeclared(type) && given != type.kind &&
          !(given == CellKind::kTime && IsTimestamp(type.kind)))
        type = {
            .kind = *given,
            .places = given == CellKind::kDecimal
                          ? std::max<uint8_t>(type.places, type.kind == CellKind::kReal ? 18 : 0)
                          : uint8_t{0}};
      column.value_type = IsBinary(column) ? std::move(type) : AsText(std::move(type));
    }
  }

  // Otherwise 1.5 and 1.50 would be two groups with one key.
  static void GroupByValue(KeyColumn& key, const Passed& passed) {
    const CellKind kind = passed.column.value_type.kind;
    if (key.column.type != ColumnType::kText || key.column.spelling.empty() ||
        kind == CellKind::kInteger || !HasBinaryCells(kind) || IsReadAsText(passed.column.type))
      return;
    const std::string remedy = std::exchange(key.column, passed.column).remedy;
    key.column.remedy = remedy;
  }

  Catalog& catalog_;
  Binder& binder_;
  RowPlan& plan_;
  Passing& passing_;
};

}  // namespace

void BindPassing(const Apply& apply, const std::vector<AttributeId>& columns,
                 bool skips_bad_records, Catalog& catalog, Binder& binder, RowPlan& plan) {
  PassingBuilder(catalog, binder, plan).Build(apply, columns, skips_bad_records);
}

}  // namespace faro::query
