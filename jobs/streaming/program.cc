// The job behind `faro streaming`. Its settings are Hadoop's properties.
//
//   input format ► mapper ► shuffle codec ║ shuffle codec ► reducer ► part writer
#include <faro/raw.h>

#include "common/hadoop/config_values.h"
#include "jobs/streaming/aggregate.h"
#include "jobs/streaming/command_run.h"
#include "jobs/streaming/field_selection.h"
#include "jobs/streaming/input_format.h"
#include "jobs/streaming/part_writer.h"
#include "jobs/streaming/partition_command.h"
#include "jobs/streaming/shuffle_codec.h"

namespace faro::streaming {
namespace {

using raw::Host;
using raw::RecordSink;
using raw::RecordStream;
using Kind = RoleConfig::Kind;

// Like every step, it does not finish the sink that it writes to.
class Identity final : public PairSink {
 public:
  explicit Identity(PairSink& out) : out_(out) {}

  void Put(std::string_view key, std::string_view value) override { out_.Put(key, value); }

 private:
  PairSink& out_;
};

class Drain final : public PairSink {
 public:
  void Put(std::string_view /*key*/, std::string_view /*value*/) override {}
};

// Yields a batch that was taken to see whether there is one, and then the rest.
class PeekedStream final : public RecordStream {
 public:
  explicit PeekedStream(RecordStream& stream) : stream_(stream), first_(stream.Next()) {}

  bool StartsEmpty() const { return first_.empty(); }
  raw::Records Next() override {
    return first_.empty() ? stream_.Next() : std::exchange(first_, {});
  }

 private:
  RecordStream& stream_;
  raw::Records first_;
};

std::string DescribeRange(const Config& config, const FedRange& fed) {
  const std::string folder = config.client_folder + '/';
  const std::string path = fed.path.starts_with(folder) ? fed.path.substr(folder.size()) : fed.path;
  return path + ", bytes " + std::to_string(fed.whole_file ? 0 : fed.begin) + "-" +
         std::to_string(fed.end) + (fed.decompressor.empty() ? "" : " after decompression");
}

class StreamingProgram final : public raw::Program {
 public:
  explicit StreamingProgram(Host host) : task_(host), config_(task_.JobConfig()), codec_(config_) {}

  raw::StepTraits Traits() const override {
    return {.reducers = config_.reducers,
            .has_combiner = config_.combiner.has_value(),
            .pipes_map_and_reduce = true,
            .pipes_combine = config_.combiner && config_.combiner->kind == Kind::kCommand};
  }

  // A command that cannot start is refused here, before any map has run.
  void Plan(Host host) override {
    const Properties& properties = task_.TaskProperties();
    host.SetInput(
        {.plan_reads_all = config_.input_format == Config::InputFormat::kLines,
         .uncut_size =
             static_cast<uint64_t>(NumberOf(properties, property::kUncutSize, 0).value_or(0)),
         // Scripts make names and row numbers unique with their task's number.
         .separate_files = ClassOf(properties, property::kInputFormat) != "CombineTextInputFormat",
         .line_ending = config_.record_delimiter,
         .collector = Folds() ? raw::Collector::kFold : raw::Collector::kSort});
    host.SetOutput({.compression = config_.compression,
                    .plain_part_names = true,
                    .lazy = config_.drops_output ||
                            FlagOf(properties, property::kLazyOutput).value_or(false)});
    PrepareShipped(config_, host.SideFolder());
    std::vector<const RoleConfig*> steps = {&config_.mapper};
    if (config_.reducers != 0) steps.push_back(&config_.reducer);
    if (config_.reducers != 0 && config_.combiner) steps.push_back(&*config_.combiner);
    if (config_.partition_command) steps.push_back(&*config_.partition_command);
    for (const RoleConfig* step : steps) {
      if (step->kind == Kind::kCommand) task_.LaunchFor(*step);
      if (step->kind == Kind::kFieldSelection) CheckSelection(step->selection);
    }
    if (config_.input_format == Config::InputFormat::kLines)
      CutEveryLines(host, config_.lines_per_map);
  }

  void Map(Host host, RecordSink& records) override {
    task_.BeginTask(true);
    std::unique_ptr<PairSink> out;
    if (config_.reducers == 0 && config_.drops_output) {
      out = std::make_unique<Drain>();
    } else if (config_.reducers == 0) {
      out = std::make_unique<PartWriter>(config_.output_separator, host);
    } else if (config_.partition_command) {
      out = std::make_unique<PartitionCommand>(task_, *config_.partition_command, codec_, records);
    } else {
      out = std::make_unique<MapSink>(codec_, records);
    }
    const auto folder = Folds() && !host.Traced() ? MakeLongFolder(host, *out) : nullptr;
    const Kind kind = config_.mapper.kind;
    const bool is_text = config_.input_format == Config::InputFormat::kText;
    const bool with_keys =
        kind == Kind::kCommand ? config_.mapper_gets_key : kind == Kind::kIdentity || !is_text;

    // Hadoop never gives a mapper two files, so each gets a run of its own.
    while (const auto input = host.NextInput()) {
      task_.BeginInput(*input);
      FedRange fed;
      const auto mapper = MakeStep(config_.mapper, with_keys, folder ? *folder : *out, [&] {
        return CommandRun::Reproduction{DescribeRange(config_, fed),
                                        ReproduceMapper(config_, task_.TaskProperties(), fed)};
      });
      ReadInput(config_, host, *input, with_keys, *mapper, fed);
      mapper->Finish();
    }
    if (folder) folder->Finish();
    out->Finish();
    task_.WarnOfLeftovers();
  }

  void Combine(Host /*host*/, RecordStream& in, RecordSink& ordered, RecordSink& strays) override {
    CombineSink out(codec_, ordered, strays);
    RunOnRecords(*config_.combiner, in, out);
    out.Finish();
  }

  void Reduce(Host host, RecordStream& records) override {
    task_.BeginTask(false);
    PeekedStream in(records);
    const bool writes_pairs = config_.reducer.kind != Kind::kFieldSelection ||
                              SelectsKeysAndValues(config_.reducer.selection);
    PartWriter writer(writes_pairs ? config_.output_separator : "", host);
    // In Hadoop a reducer with no records runs, and can fail, but its output and counts are
    // dropped.
    if (in.StartsEmpty()) task_.DropCounts();
    Drain dropped;
    PairSink& out =
        in.StartsEmpty() || config_.drops_output ? static_cast<PairSink&>(dropped) : writer;
    host.CountGroups(RunOnRecords(config_.reducer, in, out));
    writer.Finish();
    task_.WarnOfLeftovers();
  }

  void Describe(const raw::Record& record, raw::FacetSink out) override {
    codec_.Describe(record, out);
  }

  raw::Answer Compare(raw::Relation /*relation*/, const raw::Record& a,
                      const raw::Record& b) override {
    return {raw::Answer::Form::kNumber, codec_.PairOf(a).key == codec_.PairOf(b).key ? 0 : 1};
  }

 private:
  bool Folds() const { return config_.reducers != 0 && config_.reducer.kind == Kind::kAggregate; }

  // Returns the number of groups.
  uint64_t RunOnRecords(const RoleConfig& config, RecordStream& in, PairSink& out) {
    const auto step = MakeStep(config, true, out, [&] {
      return CommandRun::Reproduction{
          {}, ReproduceReducer(config_, task_.TaskProperties(), config, task_.Host().TaskNumber())};
    });
    const uint64_t groups = codec_.Decode(in, *step);
    step->Finish();
    return groups;
  }

  std::unique_ptr<PairSink> MakeStep(const RoleConfig& step, bool with_keys, PairSink& out,
                                     std::function<CommandRun::Reproduction()> reproduce) {
    switch (step.kind) {
      case Kind::kCommand:
        return std::make_unique<CommandRun>(task_, step, with_keys, out, std::move(reproduce));
      case Kind::kAggregate:
        return MakeAggregator(out);
      case Kind::kFieldSelection:
        return MakeFieldSelector(step.selection, config_.selection_separator, !with_keys,
                                 &step == &config_.mapper, out);
      case Kind::kIdentity:
        break;
    }
    return std::make_unique<Identity>(out);
  }

  TaskContext task_;
  const Config& config_;
  ShuffleCodec codec_;
};

}  // namespace
}  // namespace faro::streaming

FARO_JOB("streaming") {
  return {std::make_unique<faro::streaming::StreamingProgram>(faro::raw::HostOf(settings))};
}
