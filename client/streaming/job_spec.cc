#include "client/streaming/job_spec.h"

#include <algorithm>

#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/streaming/job_properties.h"
#include "common/errors/stated_limits.h"
#include "common/files/installation.h"
#include "common/hadoop/config_values.h"
#include "master/storage/input_listing.h"

namespace faro::streaming {
namespace {

using namespace property;

// Scripts that skip a header, or keep state from line to line, rely on getting small files whole.
constexpr uint64_t kDefaultUncutSize = 32 * kMiB;
constexpr uint64_t kHadoopBlockSize = 128 * kMiB;
constexpr int64_t kMostTries = 1000;

uint64_t CountOf(const Properties& properties, const char* name) {
  return static_cast<uint64_t>(NumberOf(properties, name, 0).value_or(0));
}

// The split size that the properties ask for, or 0. As in Hadoop, none is larger than a block.
uint64_t WantedSplitSize(const Properties& properties, const proto::JobSpec& spec) {
  uint64_t size = CountOf(properties, kLargestSplit);
  if (const uint64_t maps = CountOf(properties, kMaps); maps > 1) {
    size = std::min(TotalSize(ListInputs(spec)) / maps + 1, size != 0 ? size : UINT64_MAX);
  }
  return std::min(size, kHadoopBlockSize);
}

void SetSplitting(const Properties& properties, proto::JobSpec& spec) {
  const uint64_t smallest = CountOf(properties, kSmallestSplit);
  uint64_t uncut = 0;
  if (spec.split_size() == 0) {
    uncut = CountOf(properties, kMaps) == 1 ? kHadoopBlockSize : kDefaultUncutSize;
    if (const uint64_t wanted = WantedSplitSize(properties, spec)) {
      spec.set_split_size(std::max(wanted, std::min(smallest, kHadoopBlockSize)));
      uncut = wanted;
    }
  }
  SetSetting(spec, kUncutSize, std::to_string(std::max(uncut, smallest)));
}

}  // namespace

proto::JobSpec StreamingSpec(const Arguments& arguments, const Properties& properties,
                             const Config& config) {
  proto::JobSpec spec = ExecutionFrom(arguments);
  spec.set_name(TextOf(properties, kName, "streaming"));
  spec.set_library((BundledJobsFolder() / "../streaming.so").lexically_normal());
  for (const auto& [name, value] : properties) {
    if (!value.empty()) SetSetting(spec, name, value);
  }
  for (const Shipped& file : config.shipped) {
    proto::SideFile& side_file = *spec.add_side_files();
    side_file.set_path(file.original);
    side_file.set_name(file.archive ? ArchiveName(file.name) : file.name);
  }

  for (const std::string& input : InputsFrom(arguments)) spec.add_inputs(input);
  spec.set_recursive(FlagOf(properties, kRecursive).value_or(false));
  SetSplitting(properties, spec);

  spec.set_output(OutputFrom(arguments));
  spec.set_reducers(config.reducers);
  SetOutputForm(arguments, spec);
  if (arguments.Has("-lazyOutput")) SetSetting(spec, kLazyOutput, "true");

  if (!arguments.Has("--task-timeout")) spec.set_task_timeout_ms(CountOf(properties, kTimeout));
  spec.set_map_tries(static_cast<uint32_t>(
      NumberOf(properties, "mapreduce.map.maxattempts", 1, kMostTries).value_or(0)));
  spec.set_reduce_tries(static_cast<uint32_t>(
      NumberOf(properties, "mapreduce.reduce.maxattempts", 1, kMostTries).value_or(0)));
  // A job turns these off when its scripts have side effects.
  for (const char* name : {"mapreduce.map.speculative", "mapreduce.reduce.speculative"}) {
    if (!FlagOf(properties, name).value_or(true)) spec.set_no_backup_tasks(true);
  }
  return spec;
}

}  // namespace faro::streaming
