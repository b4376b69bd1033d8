// The properties that Faro acts on, and their values as Hadoop reads them.
#pragma once

#include <cstdint>
#include <optional>

#include "common/hadoop/properties.h"

namespace faro::streaming {

namespace property {

// A step is a command if it has one, and otherwise a class.
struct Step {
  const char* role;
  const char* command;
  const char* java_class;
  const char* new_api_class;
};
inline constexpr Step kMapper{"mapper", "stream.map.streamprocessor", "mapred.mapper.class",
                              "mapreduce.job.map.class"};
inline constexpr Step kCombiner{"combiner", "stream.combine.streamprocessor",
                                "mapred.combiner.class", "mapreduce.job.combine.class"};
inline constexpr Step kReducer{"reducer", "stream.reduce.streamprocessor", "mapred.reducer.class",
                               "mapreduce.job.reduce.class"};

// Hadoop has no such command.
inline constexpr Step kPartitioning{"partitioner", "faro.partitioner.command",
                                    "mapred.partitioner.class", "mapreduce.job.partitioner.class"};

inline constexpr const char* kSortsLines = "faro.sort.lines";
inline constexpr const char* kName = "mapreduce.job.name";
inline constexpr const char* kMaps = "mapreduce.job.maps";
inline constexpr const char* kReducers = "mapreduce.job.reduces";
inline constexpr const char* kTimeout = "mapreduce.task.timeout";
inline constexpr const char* kCmdenv = "stream.addenvironment";
inline constexpr const char* kExitStatusMatters = "stream.non.zero.exit.is.failure";
inline constexpr const char* kReporterPrefix = "stream.stderr.reporter.prefix";

inline constexpr const char* kInputFormat = "mapred.input.format.class";
inline constexpr const char* kRecursive = "mapreduce.input.fileinputformat.input.dir.recursive";
inline constexpr const char* kLargestSplit = "mapreduce.input.fileinputformat.split.maxsize";
inline constexpr const char* kSmallestSplit = "mapreduce.input.fileinputformat.split.minsize";
inline constexpr const char* kLinesPerMap = "mapreduce.input.lineinputformat.linespermap";
inline constexpr const char* kKeyValueSeparator =
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
inline constexpr const char* kRecordDelimiter = "textinputformat.record.delimiter";
inline constexpr const char* kIgnoreKey = "stream.map.input.ignoreKey";

inline constexpr const char* kMapInputSeparator = "stream.map.input.field.separator";
inline constexpr const char* kMapOutputSeparator = "stream.map.output.field.separator";
inline constexpr const char* kMapKeyFields = "stream.num.map.output.key.fields";
inline constexpr const char* kReduceInputSeparator = "stream.reduce.input.field.separator";
inline constexpr const char* kReduceOutputSeparator = "stream.reduce.output.field.separator";
inline constexpr const char* kReduceKeyFields = "stream.num.reduce.output.key.fields";
inline constexpr const char* kSelectionSeparator = "mapreduce.fieldsel.data.field.separator";
inline constexpr const char* kMapSelection = "mapreduce.fieldsel.map.output.key.value.fields.spec";
inline constexpr const char* kReduceSelection =
    "mapreduce.fieldsel.reduce.output.key.value.fields.spec";

inline constexpr const char* kKeyFieldSeparator = "mapreduce.map.output.key.field.separator";
inline constexpr const char* kComparator = "mapreduce.job.output.key.comparator.class";
inline constexpr const char* kGroupComparator = "mapreduce.job.output.group.comparator.class";
inline constexpr const char* kComparatorOptions = "mapreduce.partition.keycomparator.options";
inline constexpr const char* kPartitioner = "mapred.partitioner.class";
inline constexpr const char* kPartitionerOptions = "mapreduce.partition.keypartitioner.options";
inline constexpr const char* kPartitionFields = "num.key.fields.for.partition";

inline constexpr const char* kOutputFormat = "mapred.output.format.class";
inline constexpr const char* kOutputSeparator = "mapreduce.output.textoutputformat.separator";
inline constexpr const char* kCompress = "mapreduce.output.fileoutputformat.compress";
inline constexpr const char* kCodec = "mapreduce.output.fileoutputformat.compress.codec";

// Faro's own. A shipped file's name follows its prefix, and the value is its original path.
inline constexpr const char* kClientFolder = "faro.streaming.client.folder";
inline constexpr const char* kCommandLine = "faro.streaming.command.line";
inline constexpr const char* kSubmitted = "faro.streaming.submitted";
inline constexpr const char* kUnnamedScripts = "faro.streaming.unnamed.scripts";
inline constexpr const char* kUncutSize = "faro.streaming.uncut.size";
inline constexpr const char* kLazyOutput = "faro.streaming.lazy.output";
inline constexpr std::string_view kFilePrefix = "faro.streaming.file.";
inline constexpr std::string_view kArchivePrefix = "faro.streaming.archive.";

}  // namespace property

// An empty value counts as none, since Hadoop drops it on the way to the tasks.
std::string TextOf(const Properties& properties, std::string_view name,
                   std::string_view otherwise = {});

// These two ignore space around the value. Throws faro::BadSetting for a number that is malformed
// or out of range.
std::optional<int64_t> NumberOf(const Properties& properties, std::string_view name, int64_t least,
                                int64_t most = INT64_MAX);
// Nothing unless the value is "true" or "false", in any letter case.
std::optional<bool> FlagOf(const Properties& properties, std::string_view name);

// One of Hadoop's own classes without its package, which differs between Hadoop's two APIs.
// Any other class keeps its whole name.
std::string ClassOf(const Properties& properties, std::string_view name);

std::string Lowercase(std::string_view text);
std::string_view Trimmed(std::string_view text);

// The pieces of `text` between any of `separators`, without the empty ones.
std::vector<std::string> Pieces(std::string_view text, std::string_view separators);

}  // namespace faro::streaming
