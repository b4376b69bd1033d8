#include "client/streaming/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/explain/explain.h"
#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/options/s3_properties.h"
#include "client/session/cluster_choice.h"
#include "client/trials/scenario_options.h"
#include "common/errors/error.h"
#include "common/files/installation.h"
#include "common/text/text.h"

namespace faro::streaming {
namespace {

using enum Option::Count;

OptionGroup HadoopOptions() {
  return {
      "Hadoop's options",
      {{"-input", "PATH", "Files, folders or globs, or a list with commas", kList, true},
       {"-output", "DIR", "The folder to create, or - for stdout; needed unless --simulate"},
       {"-mapper", "COMMAND", "Run with no shell (default: the identity)"},
       {"-combiner", "COMMAND", "Run on each map's sorted output"},
       {"-reducer", "COMMAND", "Or NONE, or aggregate (default: the identity)"},
       {"-numReduceTasks", "N", "How many reducers (default 1); 0 for map-only"},
       {"-partitioner", "CLASS",
        "KeyFieldBasedPartitioner, HashPartitioner, or a command that prints each line's reducer"},
       {"-inputformat", "CLASS",
        "TextInputFormat, KeyValueTextInputFormat, NLineInputFormat or "
        "SequenceFileAsTextInputFormat"},
       {"-outputformat", "CLASS", "TextOutputFormat or NullOutputFormat"},
       {"-lazyOutput", "", "Leave no empty part file"},
       {"-file", "PATH", "A file or folder for the commands' working folder", kList},
       {"-files", "PATH[#NAME],...", "The same, for a list", kRepeated},
       {"-archives", "PATH[#NAME],...", "Archives to unpack there", kRepeated},
       {"-cmdenv", "NAME=VALUE", "A variable for the commands", kRepeated},
       {"-D", "NAME=VALUE", "A property, by its old or new name", kRepeated},
       {"-jobconf", "NAME=VALUE", "The same", kRepeated},
       {"-conf", "FILE", "Properties in Hadoop's XML; -D beats them", kRepeated},
       {"-additionalconfspec", "FILE", "", kRepeated},
       {"-cacheFile", "URI", "", kRepeated},
       {"-cacheArchive", "URI", "", kRepeated},
       {"-io", "FORMAT", ""},
       {"-inputreader", "CLASS", ""},
       {"-libjars", "LIST", "", kRepeated},
       {"-mapdebug", "COMMAND", ""},
       {"-reducedebug", "COMMAND", ""},
       {"-background", "", ""},
       {"-debug", "", ""},
       {"-fs", "URI", ""},
       {"-jt", "ADDRESS", ""},
       {"-tokenCacheFile", "FILE", ""}}};
}

std::string_view Bare(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('-'), name.size()));
}

}  // namespace

OptionGroup JobOptions() {
  OptionGroup group = HadoopOptions();
  group.options.push_back(
      {"--sort-lines", "", "Sort by the whole line, and not only its key, as madoop does"});
  group.options.push_back({"--recursive", "", "Read the folders within input folders too"});
  return group;
}

std::vector<OptionGroup> StreamingOptions() {
  return {JobOptions(),
          OutputOptions(),
          ExecutionOptions(),
          ClusterChoice::Options(),
          spark::EngineOptions(),
          ReportOptions(),
          explain::OptionsWithSwitch(),
          SimulationOptionsWithSwitch()};
}

std::string DeclaredName(const Command& command, const std::string& name) {
  if (name == "-h" || name == "-info" || Bare(name) == "help") return "--help";
  if (name == "--reducers") return "-numReduceTasks";
  std::vector<std::string> known;
  for (const OptionGroup& group : command.options) {
    for (const Option& option : group.options) {
      if (Bare(option.name) == Bare(name)) return option.name;
      known.push_back(option.name);
    }
  }
  const auto nearest = NearestWord(name, known);
  throw UsageError(fmt::format("faro {} does not take {}", command.name, ShellQuote(name)),
                   nearest ? fmt::format("did you mean {}?", *nearest)
                           : fmt::format("see faro {} --help", command.name));
}

std::string MapSideCommandLine(const Arguments& arguments) {
  std::string line = ShellQuote(OwnProgram().string()) + " streaming";
  for (const std::string name :
       {"-conf", "-additionalconfspec", "-D", "-jobconf", "-files", "-archives", "-file",
        "-cacheFile", "-cacheArchive", "-input", "-inputformat", "-mapper", "-partitioner",
        "-numReduceTasks", "-cmdenv", "--split-size", "--shuffle-ties", "--memory"}) {
    for (const std::string& value : arguments.All(name)) {
      if (!IsS3Secret(value.substr(0, value.find('='))))
        line += fmt::format(" {} {}", name, ShellQuote(value));
    }
  }
  for (const std::string flag : {"--recursive", "--sort-lines"})
    line += arguments.Has(flag) ? ' ' + flag : "";
  return line;
}

}  // namespace faro::streaming
