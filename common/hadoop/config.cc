#include "common/hadoop/config.h"

#include <faro/errors.h>

#include <algorithm>
#include <utility>

#include "common/errors/stated_limits.h"
#include "common/hadoop/config_values.h"
#include "common/hadoop/key_spec.h"

namespace faro::streaming {
namespace {

using namespace property;
using Kind = RoleConfig::Kind;

// Which of `known` the first of `names` that is set asks for. With none set, it is the first.
std::string ChooseClass(const Properties& properties, std::string_view what,
                        std::initializer_list<std::string_view> names,
                        std::initializer_list<std::string_view> known) {
  for (const std::string_view name : names) {
    std::string chosen = ClassOf(properties, name);
    if (chosen.empty()) continue;
    if (std::ranges::count(known, chosen) != 0) return chosen;
    std::string message = "Faro runs no Java, and lacks the " + std::string(what) + " " +
                          TextOf(properties, name) + " (" + std::string(name) + ")";
    const char* joint = "; it has ";
    for (const std::string_view other : known)
      message.append(std::exchange(joint, ", ")).append(other);
    throw BadSetting(message);
  }
  return known.size() == 0 ? "" : std::string(*known.begin());
}

// Each of these would change the job's result, so none may be ignored.
void RefuseOtherJava(const Properties& properties) {
  ChooseClass(properties, "record reader", {"stream.recordreader.class"}, {});
  ChooseClass(properties, "path filter", {"mapreduce.input.pathFilter.class"}, {});
  ChooseClass(properties, "map runner", {"mapred.map.runner.class"},
              {"PipeMapRunner", "MapRunner"});
  ChooseClass(properties, "committer", {"mapred.output.committer.class"}, {"FileOutputCommitter"});
  ChooseClass(properties, "resolver", {"stream.io.identifier.resolver.class"},
              {"IdentifierResolver"});
  for (const char* name :
       {"stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output"}) {
    const std::string format = TextOf(properties, name, "text");
    if (Lowercase(format) == "text" || Lowercase(format) == "keyonlytext") continue;
    throw BadSetting("Faro lacks the stream format " + format + " (" + name +
                     ", or -io); commands read and write text");
  }
}

bool IsKeyOnly(const Properties& properties, std::string_view name) {
  return Lowercase(TextOf(properties, name)) == "keyonlytext";
}

void ReadInput(const Properties& properties, Config& config) {
  const std::string format = ChooseClass(
      properties, "input format", {kInputFormat, "mapreduce.job.inputformat.class"},
      {"TextInputFormat", "KeyValueTextInputFormat", "NLineInputFormat", "CombineTextInputFormat",
       "SequenceFileAsTextInputFormat", "SequenceFileInputFormat"});
  config.reads_sequence_files = format.starts_with("SequenceFile");
  if (format == "KeyValueTextInputFormat" || config.reads_sequence_files)
    config.input_format = Config::InputFormat::kKeyValue;
  if (format == "NLineInputFormat") config.input_format = Config::InputFormat::kLines;
  config.mapper_gets_key = IsKeyOnly(properties, "stream.map.input") ||
                           !FlagOf(properties, kIgnoreKey).value_or(format == "TextInputFormat");
  config.key_value_separator =
      config.reads_sequence_files ? '\t' : TextOf(properties, kKeyValueSeparator, "\t").front();
  config.lines_per_map = static_cast<uint64_t>(NumberOf(properties, kLinesPerMap, 1).value_or(1));
  // Hadoop's other two formats never look at it.
  if (config.input_format == Config::InputFormat::kText)
    config.record_delimiter = TextOf(properties, kRecordDelimiter);
}

RoleConfig ReadStep(const Properties& properties, const Step& names,
                    std::initializer_list<std::string_view> classes) {
  const bool maps = &names == &kMapper;
  RoleConfig step;
  step.role = names.role;
  step.command = TextOf(properties, names.command);
  step.input_separator =
      TextOf(properties, maps ? kMapInputSeparator : kReduceInputSeparator, "\t");
  step.output_separator =
      TextOf(properties, maps ? kMapOutputSeparator : kReduceOutputSeparator, "\t");
  // Hadoop always cuts at the first separator at least.
  const auto key_fields =
      NumberOf(properties, maps ? kMapKeyFields : kReduceKeyFields, INT32_MIN, INT32_MAX);
  step.key_fields = static_cast<uint32_t>(std::max<int64_t>(key_fields.value_or(1), 1));
  if (!step.command.empty()) {
    step.kind = Kind::kCommand;
    step.reads_only_keys = IsKeyOnly(properties, maps ? "stream.map.input" : "stream.reduce.input");
    step.writes_only_keys =
        IsKeyOnly(properties, maps ? "stream.map.output" : "stream.reduce.output");
    return step;
  }
  const std::string chosen = ChooseClass(properties, step.role + " class",
                                         {names.java_class, names.new_api_class}, classes);
  if (chosen == "ValueAggregatorReducer") step.kind = Kind::kAggregate;
  if (chosen.starts_with("FieldSelection")) {
    step.kind = Kind::kFieldSelection;
    step.selection = TextOf(properties, maps ? kMapSelection : kReduceSelection, "0-:");
  }
  return step;
}

void ReadSteps(const Properties& properties, Config& config) {
  config.reducers = static_cast<int>(NumberOf(properties, kReducers, 0, kMaxReducers).value_or(1));
  config.exit_status_matters = FlagOf(properties, kExitStatusMatters).value_or(true);
  config.selection_separator = TextOf(properties, kSelectionSeparator, "\t");
  config.mapper =
      ReadStep(properties, kMapper,
               {"IdentityMapper", "Mapper", "FieldSelectionMapReduce", "FieldSelectionMapper"});
  config.reducer.role = kReducer.role;
  if (config.reducers == 0) return;
  config.reducer = ReadStep(properties, kReducer,
                            {"IdentityReducer", "Reducer", "ValueAggregatorReducer",
                             "FieldSelectionMapReduce", "FieldSelectionReducer"});
  // Hadoop puts its own combiner before `aggregate`, and that one cannot change the result.
  if (config.reducer.kind == Kind::kAggregate) return;
  RoleConfig combiner = ReadStep(properties, kCombiner, {"IdentityReducer", "Reducer"});
  if (combiner.kind == Kind::kCommand) config.combiner = std::move(combiner);
}

bool IsDefaultOrder(const KeySpec& spec) {
  return spec.begin_field == 1 && spec.begin_byte == 1 && spec.end_field == 0 && !spec.numeric &&
         !spec.reverse;
}

void ReadShuffle(const Properties& properties, Config& config) {
  config.key_field_separator = TextOf(properties, kKeyFieldSeparator, "\t");
  if (config.reducers == 0) return;

  const std::initializer_list<std::string_view> comparators = {"Text$Comparator",
                                                               "KeyFieldBasedComparator"};
  ChooseClass(properties, "grouping comparator", {kGroupComparator}, comparators);
  if (ChooseClass(properties, "comparator", {kComparator}, comparators) ==
      "KeyFieldBasedComparator") {
    config.sort_specs = ReadKeyOptions(properties, kComparatorOptions).specs;
    if (!config.sort_specs.empty() && IsDefaultOrder(config.sort_specs.front()))
      config.sort_specs.clear();
  }

  config.sorts_lines = FlagOf(properties, kSortsLines).value_or(false);
  if (const std::string command = TextOf(properties, kPartitioning.command); !command.empty()) {
    config.partition_command = {.kind = Kind::kCommand,
                                .role = kPartitioning.role,
                                .command = command + ' ' + std::to_string(config.reducers),
                                .input_separator = config.mapper.output_separator,
                                .writes_only_keys = true};
    return;
  }
  if (ChooseClass(properties, "partitioner", {kPartitioner, "mapreduce.job.partitioner.class"},
                  {"HashPartitioner", "KeyFieldBasedPartitioner"}) == "HashPartitioner")
    return;
  config.partitioner = Config::Partitioner::kKeyFields;
  if (const auto fields = NumberOf(properties, kPartitionFields, INT32_MIN, INT32_MAX)) {
    if (*fields > 0) config.partition_specs = {{.end_field = static_cast<uint32_t>(*fields)}};
  } else {
    config.partition_specs = ReadKeyOptions(properties, kPartitionerOptions).specs;
  }
}

void ReadOutput(const Properties& properties, Config& config) {
  config.drops_output =
      ChooseClass(properties, "output format", {kOutputFormat, "mapreduce.job.outputformat.class"},
                  {"TextOutputFormat", "NullOutputFormat"}) == "NullOutputFormat";
  config.output_separator = TextOf(properties, kOutputSeparator, "\t");
  // A key with no value has no separator.
  const bool is_mappers = config.reducers == 0 || config.reducer.kind == Kind::kIdentity;
  if ((is_mappers ? config.mapper : config.reducer).writes_only_keys)
    config.output_separator.clear();
  if (!FlagOf(properties, kCompress).value_or(false)) return;
  const std::string codec =
      ChooseClass(properties, "codec", {kCodec},
                  {"DefaultCodec", "DeflateCodec", "GzipCodec", "BZip2Codec", "ZStandardCodec"});
  config.compression = raw::Compression::kDeflate;
  if (codec == "GzipCodec") config.compression = raw::Compression::kGzip;
  if (codec == "BZip2Codec") config.compression = raw::Compression::kBzip2;
  if (codec == "ZStandardCodec") config.compression = raw::Compression::kZstd;
}

Config::Variables VariablesIn(const std::string& list, std::string_view separator) {
  Config::Variables variables;
  for (const std::string& word : Pieces(list, separator)) {
    const size_t equals = word.find('=');
    if (equals != 0 && equals != std::string::npos)
      variables.emplace_back(Trimmed(std::string_view(word).substr(0, equals)),
                             word.substr(equals + 1));
  }
  return variables;
}

// Those of a list such as A=1,B=2, and then each that has a property of its own.
Config::Variables TaskVariables(const Properties& properties, const std::string& list) {
  Config::Variables variables =
      VariablesIn(TextOf(properties, list, TextOf(properties, "mapred.child.env")), ",");
  for (const auto& [name, value] : properties) {
    if (name.starts_with(list + '.')) variables.emplace_back(name.substr(list.size() + 1), value);
  }
  return variables;
}

void ReadSurroundings(const Properties& properties, Config& config) {
  config.reporter_prefix = TextOf(properties, kReporterPrefix, config.reporter_prefix);
  config.map_variables = TaskVariables(properties, "mapreduce.map.env");
  config.reduce_variables = TaskVariables(properties, "mapreduce.reduce.env");
  config.cmdenv = VariablesIn(TextOf(properties, kCmdenv), " ");
  config.submitted = TextOf(properties, kSubmitted, "0");
  for (const auto& [name, path] : properties) {
    for (const std::string_view prefix : {kFilePrefix, kArchivePrefix}) {
      if (name.starts_with(prefix))
        config.shipped.push_back({name.substr(prefix.size()), path, prefix == kArchivePrefix});
    }
  }
  config.client_folder = TextOf(properties, kClientFolder);
  config.command_line = TextOf(properties, kCommandLine);
}

}  // namespace

std::vector<std::string> CommandWords(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char byte : command) {
    const bool toggles = quote != 0 ? byte == quote : byte == '\'' || byte == '"';
    if (toggles) quote = quote != 0 ? '\0' : byte;
    if (!toggles && (byte != ' ' || quote != 0)) {
      words.back() += byte;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

Config ReadConfig(const Properties& properties) {
  RefuseOtherJava(properties);
  Config config;
  ReadInput(properties, config);
  ReadSteps(properties, config);
  ReadShuffle(properties, config);
  ReadOutput(properties, config);
  ReadSurroundings(properties, config);
  return config;
}

}  // namespace faro::streaming
