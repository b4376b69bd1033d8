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
    host.MapEach(lines, [&](size_t index) { mapper(Line(lines[index], host), out); });
    return !lines.empty();
  }

  std::string pattern;
  Function function;
  std::optional<uint32_t> record_size;  // As InputOptions has it.
};

template <class Row, class Function>
struct RowMapper {
  using Input = const Row&;

  void Plan(Host host, const std::vector<std::string>& earlier_patterns) const {
    Table table(host, {pattern,
                       earlier_patterns,
                       {columns.names.begin(), columns.names.end()},
                       std::string(host.Step() == 0 ? "" : kJobInput)});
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
std::optional<uint32_t> RecordSizeOf(const std::tuple<Mappers...>& mappers) {
  std::vector<std::optional<uint32_t>> sizes;
  ForEachField(mappers, [&](const auto& mapper, auto) {
    sizes.emplace_back();
    if constexpr (requires { mapper.record_size; }) sizes.back() = mapper.record_size;
    if (sizes.back() != sizes[0])
      throw BadSetting(
          "if one of a step's mappers takes WholeFiles or a FixedLength, all have to take the "
          "same");
  });
  return sizes.empty() ? std::nullopt : sizes[0];
}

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

// Gives the current input to the first mapper that takes it. Returns false if none does.
template <class Out, class... Mappers>
bool RunMapper(std::tuple<Mappers...>& mappers, std::string_view path, Out& out, Host host) {
  OutputAccess::SetInput(out, path);
  bool taken = false;
  ForEachField(mappers, [&](auto& mapper, auto) {
    if (taken || !MatchesPath(mapper.pattern, std::string(path))) return;
    taken = true;
    MapFile(mapper, out, host);
  });
  return taken;
}

// `patterns` are those of all the job's steps.
inline void ExpectSomeMapper(const std::vector<std::string>& patterns, const std::string& path) {
  std::string list;
  for (const std::string& pattern : patterns) {
    if (MatchesPath(pattern, path)) return;
    list.append(list.empty() ? "" : " or ").append(Quote(pattern));
  }
  throw BadSetting("no mapper takes the input " + path + ": this job maps files named " + list);
}

}  // namespace faro::detail
