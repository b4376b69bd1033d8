// The record interface: it counts the rows for each value of a column.
#include <faro/raw.h>

namespace raw = faro::raw;

class Counts final : public raw::Program {
 public:
  void Plan(raw::Host host) override {
    raw::Table table(host, {.expected = {"town"}});
    table.Choose(std::vector<raw::ColumnRequest>{{table.Require("town", "the job")}});
    host.SetOutput({.format = "csv", .headings = {"town", "rows"}});
  }

  void Map(raw::Host host, raw::RecordSink& out) override {
    const uint16_t partition = 0;
    while (host.NextInput()) {
      for (raw::Rows rows{}; (rows = host.ReadRows()).count != 0;) {
        host.MapEach({rows.texts, rows.count}, [&](size_t row) {
          const std::string_view town = rows[row][0].View();
          const raw::Record record{town.data(), static_cast<uint32_t>(town.size()), 0};
          out.Put({&record, 1}, &partition);
        });
      }
    }
  }

  void Reduce(raw::Host host, raw::RecordStream& in) override {
    raw::Writer out(host);
    const auto town_of = [](const raw::Record& record) { return record.KeyBytes(); };
    raw::ReduceGroups(host, in, town_of, [&](auto& group) {
      raw::ByteBuilder cells;
      cells.AddCell(group.CurrentRecord().KeyBytes());
      int count = 0;
      for (; group.Open(); group.Advance()) ++count;
      cells.AddCell(std::to_string(count));
      out.AddCells(cells.View());
      out.EndRow();
    });
    out.Flush();
  }
};

FARO_JOB("records") { return {std::make_unique<Counts>()}; }
