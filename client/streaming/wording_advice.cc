#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/streaming/advice.h"
#include "client/streaming/options.h"
#include "common/errors/error.h"
#include "common/hadoop/config_values.h"
#include "common/text/text.h"

namespace faro::streaming {
namespace {

using namespace property;

constexpr std::array kFlags = {kExitStatusMatters, kRecursive, kIgnoreKey, kCompress};
constexpr std::array kSeparators = {
    kKeyValueSeparator,  kRecordDelimiter,      kMapInputSeparator,
    kMapOutputSeparator, kReduceInputSeparator, kReduceOutputSeparator,
    kSelectionSeparator, kKeyFieldSeparator,    kOutputSeparator};

// A job's own short names are too often near one of Hadoop's by chance.
constexpr size_t kShortestNearMiss = 14;

std::vector<std::string> KnownNames() {
  std::vector<std::string> names = RenamedProperties();
  names.insert(names.end(), kFlags.begin(), kFlags.end());
  names.insert(names.end(), kSeparators.begin(), kSeparators.end());
  names.insert(names.end(), {kCmdenv, kReporterPrefix, kInputFormat, kOutputFormat, kPartitioner,
                             kPartitionFields, kMapKeyFields, kReduceKeyFields});
  for (const Step& step : {kMapper, kCombiner, kReducer})
    names.insert(names.end(), {step.command, step.java_class, step.new_api_class});
  // Real ones, which would otherwise pass for slips.
  names.insert(names.end(), {"mapreduce.job.tags", "mapreduce.job.jar", "mapreduce.job.dir",
                             "mapred.child.env", "mapred.child.java.opts",
                             "mapreduce.job.partitioner.class", "mapreduce.job.inputformat.class",
                             "mapreduce.job.outputformat.class", "stream.map.input",
                             "stream.map.output", "stream.reduce.input", "stream.reduce.output"});
  return names;
}

// Besides typing slips, people put the old prefix on a new name, and the new on an old.
std::optional<std::string> NameMeant(const std::string& name,
                                     const std::vector<std::string>& known) {
  if (name.size() < kShortestNearMiss || std::ranges::count(known, name) != 0) return std::nullopt;
  if (auto nearest = NearestWord(name, known)) return nearest;
  const std::string rest = name.substr(name.find('.') + 1);
  if (!name.starts_with("mapred") && !name.starts_with("stream")) return std::nullopt;
  for (const std::string& other :
       {"mapred." + rest, "mapreduce." + rest, "stream." + rest, rest, "mapreduce." + name}) {
    if (std::ranges::count(known, other) != 0) return other;
  }
  return std::nullopt;
}

void OnProperties(const Properties& properties, std::vector<Advice>& advice) {
  const std::vector<std::string> known = KnownNames();
  for (const auto& [name, value] : properties) {
    if (const auto meant = NameMeant(name, known)) {
      advice.push_back(
          {"unknown-property",
           fmt::format("{} is not one of Hadoop's properties; did you mean {}?", name, *meant)});
    }
  }
  for (const char* name : kFlags) {
    const std::string value = TextOf(properties, name);
    if (value.empty() || FlagOf(properties, name).has_value()) continue;
    advice.push_back(
        {"ignored-value", fmt::format("{}={} does nothing: write true or false", name, value)});
  }
  for (const char* name : kSeparators) {
    if (!properties.contains(name)) continue;
    const std::string value = TextOf(properties, name);
    if (value.empty()) {
      advice.push_back({"ignored-value",
                        fmt::format("{} is empty, so it keeps its default, as in Hadoop", name)});
    } else if (value.size() > 1 && value.starts_with('\\')) {
      advice.push_back(
          {"literal-backslash",
           fmt::format(
               "{0}={1} means those very characters, backslash and all; in bash, write $'{1}'",
               name, value)});
    }
  }
  for (const char* name :
       {"mapreduce.input.linerecordreader.line.maxlength", "mapreduce.map.failures.maxpercent",
        "mapreduce.reduce.failures.maxpercent"}) {
    if (TextOf(properties, name, "0") == "0") continue;
    advice.push_back(
        {"no-effect",
         fmt::format("{} does nothing: Faro drops no input from a streaming job", name)});
  }
  constexpr const char* kMarksSuccess = "mapreduce.fileoutputcommitter.marksuccessfuljobs";
  if (!FlagOf(properties, kMarksSuccess).value_or(true)) {
    advice.push_back(
        {"no-effect", fmt::format("{} does nothing: Faro always writes _SUCCESS", kMarksSuccess)});
  }
  for (const std::string& script : Pieces(TextOf(properties, kUnnamedScripts), "\n")) {
    advice.push_back(
        {"script-shipped", fmt::format("{0} was shipped to the tasks, though no option names it; a "
                                       "Hadoop cluster needs -files {0}",
                                       script)});
  }
}

// The first word outside quotes that only a shell would act on.
std::optional<std::string> ShellOperator(std::string command) {
  char quote = 0;
  for (char& byte : command) {
    const bool quoted = quote != 0;
    if (byte == quote) {
      quote = 0;
    } else if (!quoted && (byte == '\'' || byte == '"')) {
      quote = byte;
    }
    if (quoted) byte = 'x';
  }
  for (const std::string& word : Pieces(command, " ")) {
    const bool redirects = word.starts_with('>') || word.starts_with("2>") || word == "<";
    if (redirects || word == "|" || word == "||" || word == "&&")
      return word.substr(0, word.find_first_not_of("2<>|&"));
  }
  return std::nullopt;
}

void OnCommand(const RoleConfig& step, std::vector<Advice>& advice) {
  const auto found = ShellOperator(step.command);
  if (!found) return;
  const char quote = step.command.find('"') == std::string::npos ? '"' : '\'';
  const std::string remedy =
      step.command.find(quote) != std::string::npos
          ? "put the command in a script, and ship that with -file"
          : fmt::format("for a shell, write -{} {}", step.role,
                        ShellQuote(fmt::format("sh -c {0}{1}{0}", quote, step.command)));
  advice.push_back(
      {"no-shell",
       fmt::format("the {} gets {} as a plain argument, since Hadoop starts no shell; {}",
                   step.role, *found, remedy)});
}

void OnOptions(const Arguments& arguments, std::vector<Advice>& advice) {
  for (const OptionGroup& group : StreamingOptions()) {
    for (const Option& option : group.options) {
      if (option.count != Option::Count::kOnce || option.value.empty() ||
          arguments.All(option.name).size() < 2)
        continue;
      advice.push_back(
          {"overridden",
           fmt::format("{} is repeated, and only the first counts, as in Hadoop", option.name)});
    }
  }
  for (const std::string& assignment : arguments.All("-cmdenv")) {
    const std::vector<std::string> words = Pieces(assignment, " ");
    if (std::ranges::all_of(
            words, [](const std::string& word) { return word.find('=') != std::string::npos; }))
      continue;
    advice.push_back(
        {"cmdenv-cut",
         fmt::format("-cmdenv {} is cut at its first space, as in Hadoop; -D passes a whole value",
                     ShellQuote(assignment))});
  }
  const auto no_effect = [&](const char* option, std::string_view why) {
    if (arguments.Has(option))
      advice.push_back({"no-effect", fmt::format("{} does nothing: {}", option, why)});
  };
  no_effect("-libjars", "Faro runs no Java");
  no_effect("-mapdebug", "Faro shows a failed mapper's stderr itself");
  no_effect("-reducedebug", "Faro shows a failed reducer's stderr itself");
  no_effect("--skip-bad-records", "only the mapper can tell that a line is bad");
  no_effect("-background", "Faro waits for the job");
}

}  // namespace

std::vector<Advice> AdviseOnWording(const Arguments& arguments, const Properties& properties,
                                    const Config& config) {
  std::vector<Advice> advice;
  OnOptions(arguments, advice);
  OnProperties(properties, advice);
  OnCommand(config.mapper, advice);
  if (config.combiner) OnCommand(*config.combiner, advice);
  OnCommand(config.reducer, advice);
  return advice;
}

}  // namespace faro::streaming
