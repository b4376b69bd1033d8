#include "jobs/group/query_builder.h"

#include <fmt/format.h>

#include <numeric>

#include "common/errors/error.h"
#include "jobs/group/added_column.h"
#include "jobs/group/python/binding.h"

namespace faro::group {
namespace {

using raw::TimeUnit;

raw::TableChoice ChoiceFor(const Options& options) {
  using enum raw::TableChoice::Destination;
  std::set<std::string> names;
  const auto add = [&](const Texts& texts) {
    for (const std::string& text : texts) AddPossibleNames(text, names);
  };
  for (const Texts* texts :
       {&options.by, &options.sort, &options.selected, &options.folders, &options.where})
    add(*texts);
  for (const auto& [flag, texts] : options.added) {
    if (flag != "--number" && flag != "--rank" && flag != "--session") add(texts);
  }
  for (const FunctionCall& call : options.aggregates) add({call.columns});
  return {.expected = {names.begin(), names.end()},
          .whole = options.WritesWholeRows(),
          .spread = options.apply ||
                    (options.writes_buckets && std::ranges::any_of(options.by, MayHaveBucket)),
          .destination = options.is_last || options.apply ? kOutput
                         : options.command.empty()        ? kNextStep
                                                          : kCommand};
}

// Whether each period of the first unit lies within one of the second.
bool Nests(TimeUnit inner, TimeUnit outer) {
  return inner == outer || (inner != TimeUnit::kNone && inner != TimeUnit::kWeek && inner < outer);
}

raw::CellType TypeOf(const Computed& computed) {
  const auto own = computed.flag.empty() ? nullptr : KindOf(computed).type;
  return (own != nullptr ? own : FindFunction(computed.function)->type)(computed.column);
}

class QueryBuilder {
 public:
  QueryBuilder(const Options& options, raw::Table& table, Query& query)
      : options_(options), query_(query), binder_(table, options, query) {}

  Result Build() {
    query_.top = options_.top;
    binder_.BindKeys(options_.by, options_.sort, false);
    for (const std::string& condition : options_.where) binder_.Filter(condition);
    query_.folders =
        ResolveShown(options_.folders, {.flag = "--partition-by ", .takes_bucket = true});
    options_.aggregates.empty() ? AddRowColumns() : AddAggregates();
    CheckFolders();

    const std::vector<Column> settled = binder_.Settle(options_.WritesWholeRows());
    for (const uint32_t cell : query_.written) result_.types.push_back(settled[cell].cell_type);
    if (options_.session) result_.types.push_back(CountType({}));
    for (const auto* all : {&query_.aggregates, &query_.added})
      std::ranges::transform(*all, std::back_inserter(result_.types), TypeOf);
    // A plain sort may as well have a group for each key, which all the reducers can share.
    if (query_.by.empty() && !options_.LooksAtGroups()) std::swap(query_.by, query_.sort);
    std::vector<size_t> places(query_.written.size());
    std::iota(places.begin(), places.end(), 0);
    result_.order = KeysInResult(query_, binder_, places);
    if (options_.session && binder_.Info().has_headings)
      result_.order.push_back({{.type = ColumnType::kNumber, .name = "session"}});
    return std::move(result_);
  }

 private:
  std::vector<Column> ResolveShown(const Texts& texts, const Use& use) {
    std::vector<Column> columns;
    for (const std::string& text : texts) {
      for (const ColumnSpec& spec : ParseColumns(binder_.Names(), text, use.Name()))
        columns.push_back(ShownColumn(options_, query_, binder_, spec, use));
    }
    return columns;
  }

  bool IsSame(const Column& a, const Column& b) const {
    return binder_.IndexOf(a) == binder_.IndexOf(b);
  }

  // As Hive has it, a column that names a folder is not in the files, unless it says more there.
  void Write(const Column& column) {
    const auto repeats = [&](const Column& folder) {
      return IsSame(folder, column) && binder_.BucketOf(folder) == binder_.BucketOf(column);
    };
    if (std::ranges::none_of(query_.folders, repeats))
      result_.headings.push_back(binder_.Write(column));
  }

  void Add(std::vector<Computed> some, std::string_view flag, std::vector<Computed>& all) {
    for (Computed& computed : some) {
      computed.flag = flag;
      result_.headings.push_back(computed.heading);
      all.push_back(std::move(computed));
    }
  }

  void AddRowColumns() {
    const Use select = Use::Passing("--select ");
    for (const Column& column : ResolveShown(options_.selected, select)) Write(column);
    for (const uint32_t index : binder_.Info().whole)
      Write(ShownColumn(options_, query_, binder_, {index}, select));
    std::vector<AddedKind> kinds = Registered<AddedKind>();
    std::ranges::sort(kinds, {}, &AddedKind::place);
    for (const AddedKind& kind : kinds) {
      const auto given = options_.added.find(std::string(kind.flag));
      if (given == options_.added.end()) continue;
      for (const std::string& text : given->second)
        Add(kind.bind(text, binder_), kind.flag, query_.added);
    }
  }

  void AddAggregates() {
    for (const KeyColumn& key : query_.by) Write(key.column);
    if (options_.session) {
      binder_.UseClock("--session", *options_.session);
      query_.session_gap = options_.session->number;
      result_.headings.emplace_back("session");
    }
    for (const FunctionCall& call : options_.aggregates)
      Add(BindCall(call, "--agg ", binder_), "", query_.aggregates);
  }

  void CheckFolders() const {
    std::set<uint32_t> seen;
    for (const Column& folder : query_.folders) {
      if (!seen.insert(binder_.IndexOf(folder)).second)
        throw UsageError(fmt::format("--partition-by has {} twice", folder.name), "give it once");
      const auto decides_it = [&](const KeyColumn& key) {
        return IsSame(key.column, folder) && Nests(key.bucket, binder_.BucketOf(folder));
      };
      if (query_.aggregates.empty() || std::ranges::any_of(query_.by, decides_it)) continue;
      throw UsageError(
          fmt::format("--agg writes a row for each group, whose rows may differ in {}",
                      folder.name),
          fmt::format("add --by {}, written as it is for --partition-by", ShellQuote(folder.name)));
    }
    if (result_.headings.empty()) {
      throw UsageError(
          "the columns of --partition-by name the folders, and no other is left for the files",
          "select another column, or add --number");
    }
  }

  const Options& options_;
  Query& query_;
  Binder binder_;
  Result result_;
};

// An input with no rows has no columns to check the flags by. Its one group is empty, but has a
// count.
Result ResultOfNothing(const Options& options, Query& query) {
  Result result;
  if (!options.by.empty() || !options.folders.empty() || options.session) return result;
  for (const auto& [heading, name, function, columns] : options.aggregates) {
    Computed& computed = query.aggregates.emplace_back(Computed{.function = name});
    for (const std::optional<Part::Kind>& kind : function->parts) {
      if (!kind) continue;
      computed.parts.push_back(static_cast<uint32_t>(query.parts.size()));
      query.parts.push_back({*kind});
    }
    result.headings.push_back(!heading.empty()  ? heading
                              : columns.empty() ? name
                                                : fmt::format("{}_{}", name, columns));
    result.types.push_back(TypeOf(computed));
  }
  return result;
}

}  // namespace

Column ShownColumn(const Options& options, const Query& query, Binder& binder, ColumnSpec spec,
                   const Use& use) {
  for (const KeyColumn& key : query.by) {
    if (!options.writes_buckets || key.bucket == TimeUnit::kNone || spec.type || spec.descending ||
        binder.IndexOf(key.column) != spec.index)
      continue;
    return key.column;
  }
  return binder.Request(spec, use);
}

std::vector<KeyColumn> KeysInResult(const Query& query, const Binder& binder,
                                    const std::vector<size_t>& places) {
  std::vector<KeyColumn> keys = query.by;
  if (query.aggregates.empty()) keys.insert(keys.end(), query.sort.begin(), query.sort.end());
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    const auto written = std::ranges::find_if(query.written, [&](uint32_t cell) {
      return binder.IndexOf({cell}) == binder.IndexOf(key->column) &&
             binder.BucketOf({cell}) == key->bucket;
    });
    if (written == query.written.end() && (!binder.PassesRows() || key->bucket != TimeUnit::kNone))
      return {keys.begin(), key};
    const std::vector<std::string>& headings = binder.Info().headings;
    if (written != query.written.end() &&
        (headings.empty() || headings[binder.IndexOf(key->column)].empty()))
      key->column.name =
          std::to_string(places[static_cast<size_t>(written - query.written.begin())] + 1);
  }
  return keys;
}

StepPlan BuildPlan(const Options& options, raw::Host host) {
  raw::Table table(host, ChoiceFor(options));
  StepPlan plan;
  plan.like_input = raw::Decode<StepPlan>(host.EarlierPlan()).like_input;
  if (options.apply) {
    if (!plan.like_input) plan.like_input = table.Info().like_input;
    BindPassing(options, host, table, plan.query);
    host.SetOutput({.feeds_next_step = !options.is_last});
    return plan;
  }
  Result result = !table.Info().has_rows ? ResultOfNothing(options, plan.query)
                  : options.join         ? BuildJoin(options, host, table, plan)
                                         : QueryBuilder(options, table, plan.query).Build();
  raw::OutputOptions output =
      options.is_last && plan.like_input ? *plan.like_input : table.Info().like_input;
  if (table.Info().has_headings) output.headings = std::move(result.headings);
  output.types = std::move(result.types);
  output.lazy = !options.folders.empty();
  output.feeds_next_step = !options.is_last;
  output.command = options.command;
  host.SetOutput(output);
  if (options.command.empty()) plan.order.keys = std::move(result.order);
  return plan;
}

}  // namespace faro::group
