// Keeps the first row for each value of a column. It is written on the record interface, since
// neither its key nor its columns are known until it runs.
//
//   faro run distinct.cc --input events.csv --output firsts -D column=visitor
#include <faro/raw.h>

namespace raw = faro::raw;

class Distinct final : public raw::Program {
 public:
  explicit Distinct(std::string column) : column_(std::move(column)) {}

  // Each row's first cell will be the key, and the rest the table's own.
  void Plan(raw::Host host) override {
    raw::Table table(host, {.expected = {column_}});
    std::vector<raw::ColumnRequest> cells = {{table.Require(column_, "-D column")}};
    for (uint32_t i = 0; i < table.Info().names.size(); ++i) cells.push_back({i});
    table.Choose(cells);
    host.SetOutput({.format = "csv", .headings = table.Info().headings});
  }

  void Map(raw::Host host, raw::RecordSink& out) override {
    raw::ByteBuilder bytes;
    while (host.NextInput()) {
      for (raw::Rows rows{}; (rows = host.ReadRows()).count != 0;) {
        host.MapEach({rows.texts, rows.count}, [&](size_t row) {
          const std::string_view key = rows[row][0].View();
          bytes.Clear();
          bytes.Add(key);
          for (const raw::Text& cell : rows[row].subspan(1)) bytes.AddCell(cell.View());
          const raw::Record record{bytes.View().data(), static_cast<uint32_t>(key.size()),
                                   static_cast<uint32_t>(bytes.Size() - key.size())};
          const auto partition = static_cast<uint16_t>(std::hash<std::string_view>()(key) %
                                                       static_cast<size_t>(host.Reducers()));
          out.Put({&record, 1}, &partition);
        });
      }
    }
  }

  // Equal keys come in input order.
  void Reduce(raw::Host host, raw::RecordStream& in) override {
    raw::Writer out(host);
    const auto key_of = [](const raw::Record& record) { return record.KeyBytes(); };
    raw::ReduceGroups(host, in, key_of, [&](auto& group) {
      out.AddCells(group.CurrentRecord().ValueBytes());
      out.EndRow();
    });
    out.Flush();
  }

 private:
  std::string column_;
};

FARO_JOB("distinct") { return {std::make_unique<Distinct>(settings.Require("column"))}; }
