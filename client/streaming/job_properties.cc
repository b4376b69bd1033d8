#include "client/streaming/job_properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>

#include "client/streaming/conf_file.h"
#include "client/streaming/options.h"
#include "client/streaming/paths.h"
#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/files/file.h"
#include "common/files/object_url.h"
#include "common/hadoop/config_values.h"
#include "common/processes/process.h"
#include "common/text/text.h"

namespace faro::streaming {
namespace {

using namespace property;

constexpr int kDeepestExpansion = 20;

// Of an option that is repeated, Hadoop takes the first.
std::optional<std::string> First(const Arguments& arguments, const std::string& option) {
  if (!arguments.Has(option)) return std::nullopt;
  std::string value = arguments.All(option).front();
  if (Trimmed(value).empty()) throw UsageError(fmt::format("{} is empty", option));
  return value;
}

std::pair<std::string, std::string> Assignment(std::string_view option, const std::string& text) {
  const size_t equals = text.find('=');
  const std::string name(Trimmed(std::string_view(text).substr(0, equals)));
  if (name.empty() || equals == std::string::npos) {
    throw UsageError(fmt::format("{} takes NAME=VALUE, not {}", option, ShellQuote(text)));
  }
  return {name, text.substr(equals + 1)};
}

std::string FileUri(const fs::path& path) {
  if (IsObjectUrl(path.native())) return path;
  return "file:" + fs::absolute(path).lexically_normal().string();
}

void SetGiven(const Arguments& arguments, Properties& properties) {
  for (const char* option : {"-conf", "-additionalconfspec"}) {
    for (const std::string& path : arguments.All(option))
      ReadConfFile(LocalPath(option, path), properties);
  }
  for (const char* option : {"-D", "-jobconf"}) {
    for (const std::string& text : arguments.All(option)) {
      const auto [name, value] = Assignment(option, text);
      properties[CurrentName(name)] = value;
    }
  }
  std::erase_if(properties,
                [](const auto& entry) { return entry.first.starts_with("faro.streaming."); });
}

void SetFromOptions(const Arguments& arguments, Properties& properties) {
  const auto carry = [&](const char* option, const char* name) {
    if (const auto value = First(arguments, option)) properties[name] = *value;
  };
  if (arguments.Has("--sort-lines")) properties[kSortsLines] = "true";
  carry("-inputformat", kInputFormat);
  carry("-outputformat", kOutputFormat);
  carry("-inputreader", "stream.recordreader.class");
  for (const char* name :
       {"stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output"})
    carry("-io", name);
  if (const auto reducers = First(arguments, "-numReduceTasks")) {
    Arguments first;
    first.Set("-numReduceTasks", {*reducers});
    properties[kReducers] = std::to_string(*first.Number("-numReduceTasks", 0, kMaxReducers));
  }
  if (arguments.Has("--recursive")) properties[kRecursive] = "true";
  if (First(arguments, "-reducer") == "NONE") properties[kReducers] = "0";
  if (const auto system = First(arguments, "-fs"); system && system != "local")
    LocalPath("-fs", *system);

  for (const std::string& text : arguments.All("-cmdenv")) Assignment("-cmdenv", text);
  if (arguments.Has("-cmdenv"))
    properties[kCmdenv] = fmt::format("{}", fmt::join(arguments.All("-cmdenv"), " "));

  std::vector<std::string> inputs = InputsFrom(arguments);
  for (std::string& input : inputs) input = FileUri(input);
  properties["mapreduce.input.fileinputformat.inputdir"] =
      fmt::format("{}", fmt::join(inputs, ","));
  properties["mapreduce.output.fileoutputformat.outputdir"] = FileUri(OutputFrom(arguments));
}

// ${name} is a property, and ${env.NAME} or ${env.NAME:-default} a variable. One that is not set
// stays as it is written.
std::string Expand(const Properties& properties, std::string_view name, std::string text) {
  int expansions = 0;
  for (size_t close = 0; (close = text.find('}', close)) != std::string::npos;) {
    const size_t open = text.rfind("${", close);
    const std::string inner =
        open == std::string::npos ? "" : text.substr(open + 2, close - open - 2);
    std::string value = TextOf(properties, CurrentName(inner));
    if (inner.starts_with("env.")) {
      const size_t dash = inner.find(":-");
      value = Environment(inner.substr(0, dash).substr(4).c_str(),
                          dash == std::string::npos ? "" : inner.substr(dash + 2));
    }
    if (value.empty() || inner == name) {
      ++close;
      continue;
    }
    if (++expansions > kDeepestExpansion) {
      throw UsageError(
          fmt::format("{} needs more than {} expansions of ${{...}}", name, kDeepestExpansion),
          "check for properties that refer to each other");
    }
    text.replace(open, close + 1 - open, value);
    close = open;
  }
  return text;
}

std::vector<Shipped> ShippedFrom(const Arguments& arguments, const Properties& properties) {
  std::vector<Shipped> shipped;
  const auto add_list = [&](std::string_view source, std::string_view list, bool archive) {
    for (const std::string& entry : Pieces(list, ","))
      AddShipped(source, Trimmed(entry), archive, shipped);
  };
  for (const std::string& entry : arguments.All("-file"))
    AddShipped("-file", entry, false, shipped);
  for (const char* option : {"-files", "-cacheFile"}) {
    for (const std::string& list : arguments.All(option)) add_list(option, list, false);
  }
  for (const char* option : {"-archives", "-cacheArchive"}) {
    for (const std::string& list : arguments.All(option)) add_list(option, list, true);
  }
  for (const char* name : {"tmpfiles", "mapreduce.job.cache.files"})
    add_list(name, TextOf(properties, name), false);
  for (const char* name : {"tmparchives", "mapreduce.job.cache.archives"})
    add_list(name, TextOf(properties, name), true);
  return shipped;
}

// Hadoop asks its class loader. Here, package.Name is a class unless a script has that name.
bool NamesClass(const std::string& text, const std::vector<Shipped>& shipped) {
  const auto in_class_name = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '.' || byte == '_' || byte == '$';
  };
  const size_t dot = text.rfind('.');
  const bool has_shape = dot != std::string::npos && dot + 2 < text.size() &&
                         std::isupper(static_cast<unsigned char>(text[dot + 1])) != 0 &&
                         std::ranges::all_of(text, in_class_name);
  std::error_code error;
  return has_shape && std::ranges::count(shipped, text, &Shipped::name) == 0 &&
         !fs::exists(text, error);
}

// Hadoop's local mode runs commands in the folder that they were submitted from, so projects name
// scripts there without shipping them. Returns the command, with each by its name in a task's
// folder.
std::string ShipUnnamedScripts(std::string command, const Step& step, std::vector<Shipped>& shipped,
                               Properties& properties) {
  constexpr std::array<std::string_view, 8> kSuffixes = {".py", ".pl", ".rb",  ".sh",
                                                         ".R",  ".js", ".awk", ".php"};
  const std::vector<std::string> words = CommandWords(command);
  for (const std::string& word : words) {
    const bool is_program = &word == words.data();
    const fs::path path = fs::path(word).lexically_normal();
    std::error_code error;
    if (!fs::is_regular_file(path, error) ||
        (!is_program && std::ranges::count(kSuffixes, path.extension().native()) == 0))
      continue;
    const bool is_found = path.is_absolute() ? !is_program || ::access(path.c_str(), X_OK) == 0
                                             : is_program && word.find('/') == std::string::npos &&
                                                   FindProgram(word, Environment("PATH"));
    const auto is_it = [&](const Shipped& file) {
      return file.name == *path.begin() ||
             (is_program && fs::equivalent(file.original, path, error));
    };
    if (is_found || word.find('#') != std::string::npos || std::ranges::any_of(shipped, is_it))
      continue;
    std::string name = path.filename();
    if (const auto taken = std::ranges::find(shipped, name, &Shipped::name);
        taken != shipped.end() && !fs::equivalent(taken->original, path, error))
      name = fmt::format("{}-{}", step.role, name);
    AddShipped(std::string("-") + step.role, fmt::format("{}#{}", word, name), false, shipped);
    if (!is_program && name != path) command.replace(command.find(word), word.size(), name);
    properties[kUnnamedScripts] += word + '\n';
  }
  return command;
}

void SetStep(const Arguments& arguments, const Step& step, std::vector<Shipped>& shipped,
             Properties& properties) {
  std::optional<std::string> text = First(arguments, std::string("-") + step.role);
  if (!text) return;
  if (&step == &kReducer && text == "NONE") return;
  if (&step == &kReducer && Lowercase(*text) == "aggregate")
    text = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer";
  properties.erase(step.command);
  const bool is_bare_class =
      &step == &kPartitioning && text->ends_with("Partitioner") && !fs::exists(*text);
  if (is_bare_class || NamesClass(*text, shipped)) {
    properties[step.java_class] = *text;
  } else {
    properties[step.command] = ShipUnnamedScripts(*text, step, shipped, properties);
  }
}

}  // namespace

std::vector<std::string> InputsFrom(const Arguments& arguments) {
  std::vector<std::string> inputs;
  for (const std::string& list : arguments.All("-input")) {
    for (std::string& path : InputPaths("-input", list)) inputs.push_back(std::move(path));
  }
  return inputs;
}

std::string OutputFrom(const Arguments& arguments) {
  return DataPath("-output", *First(arguments, "-output"));
}

Properties PropertiesFrom(const Arguments& arguments) {
  Properties written = {{kName, "streaming"},
                        {kReducers, "1"},
                        {kTimeout, "600000"},
                        {"mapreduce.job.user.name", Environment("USER", "faro")},
                        {"mapreduce.job.working.dir", FileUri(fs::current_path())}};
  SetGiven(arguments, written);
  SetFromOptions(arguments, written);

  Properties properties;
  for (const auto& [name, value] : written) properties[name] = Expand(written, name, value);

  // The rest are not expanded: in a command, ${name} is for the shell that it may start.
  std::vector<Shipped> shipped = ShippedFrom(arguments, properties);
  for (const Step* step : {&kMapper, &kCombiner, &kReducer, &kPartitioning})
    SetStep(arguments, *step, shipped, properties);
  for (const Shipped& file : shipped)
    properties[std::string(file.archive ? kArchivePrefix : kFilePrefix) + file.name] =
        file.original;
  properties[kSubmitted] = std::to_string(std::chrono::system_clock::now().time_since_epoch() /
                                          std::chrono::milliseconds(1));
  properties[kClientFolder] = fs::current_path();
  properties[kCommandLine] = MapSideCommandLine(arguments);
  return properties;
}

}  // namespace faro::streaming
