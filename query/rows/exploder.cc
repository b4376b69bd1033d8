// --explode: a row for each element of a list.
#include "formats/columns/json_values.h"
#include "query/rows/row_stages.h"

namespace faro::query {
namespace {

class Exploder final : public RowSink {
 public:
  Exploder(const Stage& stage, raw::Host host, RowSink& next)
      : rows_(stage.rows), plan_(*stage.explosion), host_(host), next_(next) {}

  void Add(const raw::Rows& rows) override {
    elements_.Clear();
    sources_.clear();
    host_.MapEach({rows.texts, rows.count},
                  [&](size_t row) { Open(rows[row][plan_.list.cell], row); });
    // They are all copied first, since a later stage may parse JSON too.
    const char* element = elements_.View().data();
    for (const size_t row : sources_) {
      for (const uint32_t cell : rows_.written) cells_.push_back(rows[row][cell]);
      cells_.push_back(raw::GetCell(element));
      texts_.push_back(rows.texts[row]);
      if (texts_.size() == raw::kBatchRecords) Flush();
    }
    Flush();
  }

 private:
  void Open(Cell list, size_t row) {
    if (list.IsNull()) return;
    if (!list.View().starts_with('['))
      throw BadRecord(Cite(plan_.list, list.View()) + " is not a list");
    for (const JsonValue& member : ParseJson(list.View()).members) {
      Cell cell = member.AsCell();
      if (plan_.element.kind == CellKind::kBytes && cell.size != 0) {
        bytes_.Clear();
        AddUnescapedBytes(cell.View(), bytes_);
        cell = Cell::Of(bytes_.View());
      }
      if (plan_.element.form == CellForm::kJson && member.kind > JsonValue::Kind::kString)
        cell.kind = CellKind::kJson;
      elements_.AddCell(cell);
      sources_.push_back(static_cast<uint16_t>(row));
    }
  }

  void Flush() {
    if (!texts_.empty())
      next_.Add({texts_.data(), cells_.data(), texts_.size(), rows_.written.size() + 1});
    texts_.clear();
    cells_.clear();
  }

  const RowPlan& rows_;
  const Explosion& plan_;
  raw::Host host_;
  RowSink& next_;
  raw::ByteBuilder elements_;
  raw::ByteBuilder bytes_;
  std::vector<uint16_t> sources_;  // The row of each element.
  std::vector<raw::Record> texts_;
  std::vector<Cell> cells_;
};

}  // namespace

std::unique_ptr<RowSink> MakeExploder(const Stage& stage, raw::Host host, RowSink& next) {
  return std::make_unique<Exploder>(stage, host, next);
}

}  // namespace faro::query
