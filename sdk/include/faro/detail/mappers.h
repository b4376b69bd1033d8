// Feeds a map task's lines or rows to the mapper that each input file belongs to.
#pragma once

#include <faro/columns.h>
#include <faro/detail/hooks.h>
#include <faro/detail/patterns.h>
#include <faro/line.h>
#include <faro/output.h>

namespace faro::detail {

template <class Function>
struct LineMapper {
  using Input = Line;

  void Plan(Host /*host*/, const std::vector<std::string>& /*earlier_patterns*/) const {}

  // Returns false at the end of the input.
  template <class Out>
  static bool MapBatch(Function& mapper, Out& out, Host host) {
    static_assert(std::invocable<Function&, Line, Out&>,
                  "a mapper takes (faro::Line line, auto& out)");
    const Records lines = host.ReadLines();
    host.MapEach(lines, [&](size_t index) { mapper(Line(lines[index]), out); });
    return !lines.empty();
  }

  std::string pattern;
  Function function;
};

template <class Row, class Function>
struct RowMapper {
  using Input = const Row&;

  void Plan(Host host, const std::vector<std::string>& earlier_patterns) const {
    Table table(host, {pattern, earlier_patterns, {columns.names.begin(), columns.names.end()}});
    if (!table.Info().has_rows) return;
    std::vector<ColumnRequest> requests;
    const Row probe{};
    ForEachField(probe, [&]<class Field>(const Field&, auto index) {
      requests.push_back(RequestFor<Field>());
      requests.back().index = table.Require(columns.names[index], "the job");
    });
    table.Choose(requests);
  }

  template <class Out>
  static bool MapBatch(Function& mapper, Out& out, Host host) {
    static_assert(std::invocable<Function&, const Row&, Out&>,
                  "a mapper of Columns<Row> takes (const Row& row, auto& out)");
    const Rows rows = host.ReadRows();
    Row row{};
    host.MapEach({rows.texts, rows.count}, [&](size_t index) {
      ForEachField(row, [&](auto& field, auto cell) { ReadCell(rows[index][cell], field); });
      mapper(std::as_const(row), out);
    });
    return rows.count != 0;
  }

  std::string pattern;
  Columns<Row> columns;
  Function function;
};

template <class... Mappers>
void PlanMappers(const std::tuple<Mappers...>& mappers, Host host) {
  std::vector<std::string> patterns;
  ForEachField(mappers, [&](const auto& mapper, auto) {
    mapper.Plan(host, patterns);
    patterns.push_back(mapper.pattern);
  });
}

// As in Hadoop, each file has a mapper of its own, however small files are packed into tasks.
template <class Mapper, class Out>
void MapFile(Mapper& mapper, Out& out, Host host) {
  using Function = decltype(mapper.function);
  // One that cannot change needs no copy, which is dear if it holds a table.
  constexpr bool kIsConstant = std::invocable<const Function&, typename Mapper::Input, Out&> &&
                               !NamesSetup<Function> && !NamesCleanup<Function>;
  std::conditional_t<kIsConstant, Function&, Function> own = mapper.function;
  SetUp(own, out);
  do {
    if (host.Traced()) out.Flush();
  } while (Mapper::MapBatch(own, out, host));
  CleanUp(own, out);
}

template <class Out, class... Mappers>
void RunMappers(std::tuple<Mappers...>& mappers, Out& out, Host host) {
  while (const auto input = host.NextInput()) {
    const std::string_view path = input->path.View();
    OutputAccess::SetInput(out, path);
    bool taken = false;
    std::string patterns;
    ForEachField(mappers, [&](auto& mapper, auto) {
      patterns.append(patterns.empty() ? "" : " or ").append(Quote(mapper.pattern));
      if (taken || !MatchesPath(mapper.pattern, std::string(path))) return;
      taken = true;
      MapFile(mapper, out, host);
    });
    if (!taken) {
      throw BadSetting("no mapper takes the input " + std::string(path) +
                       ": this job maps files named " + patterns);
    }
  }
}

}  // namespace faro::detail
