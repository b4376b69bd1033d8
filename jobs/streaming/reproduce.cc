// Shell commands that give a command what it had in a failed task.
#include <unistd.h>

#include <algorithm>

#include "common/files/object_url.h"
#include "jobs/streaming/command_text.h"
#include "jobs/streaming/launch.h"

namespace faro::streaming {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

bool IsAlphanumeric(char byte) { return std::isalnum(static_cast<uint8_t>(byte)) != 0; }

std::string Join(const Words& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() ? "" : separator).append(part);
  return text;
}

// From the client's folder if it is in there. It never looks like an option or a name on PATH.
std::string ShortPath(const Config& config, const fs::path& path) {
  const fs::path whole = (config.client_folder / path).lexically_normal();
  const fs::path inside = whole.lexically_relative(config.client_folder);
  if (inside.empty() || *inside.begin() == "..") return whole;
  return inside.has_parent_path() && inside.native()[0] != '-' ? inside : "." / inside;
}

// For a Perl string or pattern.
std::string PerlEscaped(std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) {
    const auto code = static_cast<uint8_t>(byte);
    text += byte == '\t' ? "\\t" : std::string{'\\', 'x', kHex[code >> 4], kHex[code & 15]};
  }
  return text;
}

// Perl statements that turn an input record into the mapper's line.
Words LineEdits(const Config& config, const FedRange& fed, bool may_have_mark) {
  const bool key_value = config.input_format == Config::InputFormat::kKeyValue;
  const bool offsets = config.mapper_gets_key && !key_value;
  const std::string separator = PerlEscaped(config.mapper.input_separator);
  const std::string& delimiter = config.record_delimiter;
  Words edits;
  if (!delimiter.empty()) edits.push_back("BEGIN { $/ = \"" + PerlEscaped(delimiter) + "\" }");
  if (offsets) {
    edits.push_back("$key = " + std::to_string(fed.begin) + " + $seen");
    edits.emplace_back("$seen += length($_) + length($/)");
  }
  if (may_have_mark) edits.push_back("s/^" + PerlEscaped(kUtf8Bom) + "// if $. == 1");
  if (fed.has_cr && delimiter.empty()) edits.emplace_back("s/\\r$//");
  if (offsets) edits.push_back("$_ = \"$key" + separator + "$_\"");
  if (key_value) {
    const std::string cut = PerlEscaped({&config.key_value_separator, 1});
    edits.push_back(config.mapper_gets_key
                        ? "s/" + cut + "/" + separator + "/ or $_ .= \"" + separator + "\""
                        : "s/^[^" + cut + "]*" + cut + "?//");
  }
  return edits;
}

// No usual program reads a bare zlib stream.
std::string Decompress(const std::string& format, const std::string& path) {
  if (format == "zip") return "unzip -p " + path;
  if (std::isupper(format[0]) != 0) return "hadoop fs -text " + path;  // Those are Hadoop's own.
  if (format != "deflate") return format + " -dc " + path;
  return "perl -MIO::Uncompress::Inflate=inflate -e 'inflate(qw(- - MultiStream 1))' < " + path;
}

// A pipeline that prints what the mapper was fed.
std::string Feed(const Config& config, const FedRange& fed) {
  const std::string path = ShellQuote(ShortPath(config, fed.path));
  const bool plain = fed.decompressor.empty();
  Words stages;
  if (!plain) stages.push_back(Decompress(fed.decompressor, path));
  if (!fed.whole_file && fed.decompressor != "SequenceFile") {
    stages.push_back("tail -c +" + std::to_string(fed.begin + 1) + (plain ? " " + path : ""));
    stages.push_back("head -c " + std::to_string(fed.end - fed.begin));
  } else if (plain) {
    stages.push_back("cat " + path);
  }
  // A bare CR becomes LF first, which moves no offset.
  if (fed.has_cr && config.record_delimiter.empty()) {
    stages.emplace_back(R"(perl -pe 's/\r(?!\n)/\n/g')");
  }

  const fs::path file = fs::path(config.client_folder) / fed.path;
  std::error_code ignored;
  const uint64_t end = fed.whole_file ? fs::file_size(file, ignored) : fed.end;
  const bool may_have_mark = fed.begin == 0 && (!plain || Peek(file, kUtf8Bom.size()) == kUtf8Bom);
  const bool ends_its_line = plain && (end == 0 || Peek(file, 1, end - 1) == "\n");
  const Words edits = LineEdits(config, fed, may_have_mark);
  if (!edits.empty() || !ends_its_line)
    stages.push_back("perl -lpe " + ShellQuote(Join(edits, "; ")));
  return Join(stages, " | ");
}

// -cmdenv, and of the many properties those that the command or a shipped file mentions.
Words Variables(const Config& config, const Properties& properties, const RoleConfig& step) {
  std::map<std::string, std::string> unmentioned = AsEnvironment(properties);
  std::map<std::string, std::string> wanted;
  const auto scan = [&](const std::string& text) {
    const auto in_name = [](char byte) { return IsAlphanumeric(byte) || byte == '_'; };
    for (auto at = text.begin(); at != text.end();) {
      const auto begin = std::find_if(at, text.end(), in_name);
      at = std::find_if_not(begin, text.end(), in_name);
      wanted.insert(unmentioned.extract(std::string(begin, at)));
    }
  };
  scan(step.command);
  for (const std::string& word : CommandWords(step.command)) {
    scan(Peek(OriginalOf(config, word).value_or(word)));
  }
  for (const Shipped& shipped : config.shipped) scan(Peek(shipped.original));
  // A script may compute a name, or be out of sight in an archive, so the user's own always go.
  for (const auto& [name, value] : properties) {
    const std::string family = name.substr(0, name.find('.'));
    const std::string_view hadoop_families = " mapreduce mapred stream fs io dfs yarn hadoop num ";
    if (hadoop_families.find(' ' + family + ' ') != std::string_view::npos) continue;
    for (const auto& variable : AsEnvironment({{name, value}})) wanted.insert(variable);
  }
  for (const auto& [name, value] : config.cmdenv) wanted[name] = value;
  Words settings;
  for (const auto& [name, value] : wanted)
    settings.push_back(ShellQuote(std::string(name).append("=").append(value)));
  return settings;
}

// Whether the command would find other files in the client's folder than it had in the task's, even
// with its own words changed to the originals.
bool NeedsOwnFolder(const Config& config, const Words& words) {
  const auto out_of_place = [&](const Shipped& shipped) {
    if (shipped.archive) return true;
    const auto names_it = [&](const std::string& word) {
      return OriginalOf(config, word) == fs::path(shipped.original);
    };
    std::error_code ignored;
    return !fs::equivalent(fs::path(config.client_folder) / shipped.name, shipped.original,
                           ignored) &&
           std::ranges::none_of(words, names_it);
  };
  return std::ranges::any_of(config.shipped, out_of_place) || !UnshippedFile(config, words).empty();
}

// Commands that enter a new folder, and fill it as a task's is.
Words MakeOwnFolder(const Config& config) {
  Words commands = {"cd \"$(mktemp -d)\""};
  for (const Shipped& shipped : config.shipped) {
    const std::string original = ShellQuote(shipped.original);
    const std::string name = ShellQuote("./" + shipped.name);
    if (!shipped.archive) {
      commands.push_back(Join({"cp -RL", original, name}, " "));
    } else if (Peek(shipped.original, 2) == "PK") {
      commands.push_back(Join({"unzip -q", original, "-d", name}, " "));
    } else {
      commands.push_back(Join({"mkdir", name, "&& tar -xf", original, "-C", name}, " "));
    }
  }
  if (!config.shipped.empty()) commands.emplace_back("chmod -R u+x .");
  return commands;
}

// Has the words name the originals of shipped files, which unlike their copies may not be runnable.
void UseOriginals(const Config& config, Words& words) {
  const fs::path program = OriginalOf(config, words[0]).value_or(words[0]);
  for (std::string& word : words) {
    const std::optional<fs::path> original = OriginalOf(config, word);
    if (!original) continue;
    const std::string path = ShortPath(config, *original);
    if (&word == words.data() || path != ShortPath(config, word)) word = path;
  }
  const fs::path file = config.client_folder / program;
  if (!program.has_parent_path() || ::access(file.c_str(), X_OK) == 0) return;
  const std::string head = Peek(file, 4096);
  if (head.starts_with("\177ELF")) return;
  const Interpreter interpreter = InterpreterOf(head).value_or(Interpreter{"sh", ""});
  if (!interpreter.argument.empty()) words.insert(words.begin(), interpreter.argument);
  words.insert(words.begin(), interpreter.path);
}

// One shell command, which reads the step's input from stdin.
std::string Invocation(const Config& config, const Properties& properties, const RoleConfig& step) {
  Words words = CommandWords(step.command);
  if (words.empty()) return {};
  // A shipped program may be named by the path that it was shipped from.
  for (const Shipped& shipped : config.shipped) {
    std::error_code ignored;
    if (!shipped.archive && !OriginalOf(config, words[0]) && words[0].find('/') != words[0].npos &&
        fs::equivalent(fs::path(config.client_folder) / words[0], shipped.original, ignored)) {
      words[0] = shipped.name;
    }
  }
  const fs::path program = OriginalOf(config, words[0]).value_or("");
  const bool unrunnable_binary =
      ::access(program.c_str(), X_OK) != 0 && Peek(program, 4) == "\177ELF";
  const bool own_folder = unrunnable_binary || NeedsOwnFolder(config, words);
  if (!own_folder) {
    UseOriginals(config, words);
  } else if (!program.empty() && words[0].find('/') == words[0].npos) {
    words[0].insert(0, "./");
  }

  Words command = Variables(config, properties, step);
  if (!command.empty()) command.insert(command.begin(), "env");
  for (const std::string& word : words) command.push_back(ShellQuote(word));
  if (!own_folder) return Join(command, " ");
  Words commands = MakeOwnFolder(config);
  commands.push_back(Join(command, " "));
  return "(" + Join(commands, " && ") + ")";
}

}  // namespace

std::string ReproduceMapper(const Config& config, const Properties& properties,
                            const FedRange& fed) {
  Properties of_task = properties;
  const fs::path file = (fs::path(config.client_folder) / fed.path).lexically_normal();
  const bool is_object = IsObjectUrl(fed.path);
  of_task.try_emplace("mapreduce.map.input.file", is_object ? fed.path : "file:" + file.native());
  of_task.try_emplace("mapreduce.task.ismap", "true");
  FedRange local = fed;
  std::string fetch;
  if (is_object) {
    local.path = "faro-failed-input";
    const std::string url = "s3" + fed.path.substr(fed.path.find(':'));
    fetch = "aws s3 cp " + ShellQuote(url) + ' ' + local.path + " && ";
  }
  return "cd " + ShellQuote(config.client_folder) + " && " + fetch + Feed(config, local) + " | " +
         Invocation(config, of_task, config.mapper);
}

std::string ReproduceReducer(const Config& config, const Properties& properties,
                             const RoleConfig& step, int partition) {
  Properties of_task = properties;
  of_task.try_emplace("mapreduce.task.partition", std::to_string(partition));
  of_task.try_emplace("mapreduce.task.ismap", step.role == "reducer" ? "false" : "true");

  // cat's lines reach the part file unchanged if they are cut and joined where they were joined.
  Words job = {config.command_line};
  const auto set = [&](const std::string& property, const std::string& value) {
    job.push_back("-jobconf " + ShellQuote(property + '=' + value));
  };
  const bool cut_alike = step.output_separator == step.input_separator && step.key_fields == 1;
  if (!cut_alike) {
    set("stream.reduce.output.field.separator", step.input_separator);
    set("stream.num.reduce.output.key.fields", "1");
  }
  if (config.output_separator != step.input_separator) {
    set("mapreduce.output.textoutputformat.separator", step.input_separator);
  }
  if (config.compression != raw::Compression::kNone)
    set("mapreduce.output.fileoutputformat.compress", "false");
  // A combiner shares the reducer's cutting, so it is left out if that has changed.
  if (step.role == "reducer" && cut_alike && config.combiner && !config.combiner->command.empty()) {
    job.push_back("-combiner " + ShellQuote(config.combiner->command));
  }
  job.emplace_back("-reducer cat -output \"$fed\"");

  const std::string prepare = "cd " + ShellQuote(config.client_folder) +
                              " && fed=$(mktemp -d)/fed && " + Join(job, " ") + " && ";
  const std::string invocation = Invocation(config, of_task, step);
  // A combiner runs in a map task, on records of any partition.
  if (step.role != "reducer") return prepare + "cat \"$fed\"/part-* | " + invocation;
  std::string part = std::to_string(partition);
  part.insert(0, 5 - std::min<size_t>(part.size(), 5), '0');
  return prepare + invocation + " < \"$fed/part-" + part + '"';
}

}  // namespace faro::streaming
