#include "client/options/job_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/compile/job_compiler.h"
#include "client/options/format_options.h"
#include "client/page/report_file.h"
#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/files/installation.h"
#include "common/text/text.h"
#include "master/faults/fault.h"

namespace faro {
namespace {

using enum Option::Count;

constexpr std::chrono::milliseconds kDefaultTaskTimeout = std::chrono::minutes(10);

std::vector<std::string> BundledJobs() {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(BundledJobsFolder(), error)) {
    if (entry.path().extension() == ".so") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

fs::path FindLibrary(const std::string& job, const Arguments& arguments) {
  fs::path path = fs::absolute(job);
  const fs::path kind = path.extension();
  const bool is_source = kind == ".cc" || kind == ".cpp" || kind == ".cxx";
  if (arguments.Has("--cxxflags") && !is_source) {
    throw UsageError(fmt::format("--cxxflags is for a .cc file, and {} is built already", job));
  }
  if (is_source || kind == ".so") {
    if (!fs::is_regular_file(path))
      throw UsageError(fmt::format("the job file {} does not exist", job));
    if (!is_source) return path;
    return CompileJob(path, fmt::format("{}", fmt::join(arguments.All("--cxxflags"), " ")), [&] {
      if (!arguments.Has("--quiet")) PrintToStderr(fmt::format("compiling {}\n", Printable(job)));
    });
  }

  const std::vector<std::string> bundled = BundledJobs();
  if (std::ranges::count(bundled, job) != 0) return BundledJobsFolder() / (job + ".so");
  if (bundled.empty()) {
    throw FatalError(
        "there are no bundled jobs in " + BundledJobsFolder().string(),
        "faro finds its files from its own place, so move its whole tree, or link to it");
  }
  const auto nearest = NearestWord(job, bundled);
  throw UsageError(fmt::format("there is no job named {}{}", job,
                               nearest ? fmt::format("; did you mean {}?", *nearest) : ""),
                   fmt::format("give a .cc or .so file, or one of: {}", fmt::join(bundled, ", ")));
}

}  // namespace

OptionGroup JobChoiceOptions() {
  return {"Job options",
          {{"JOB", "JOB",
            fmt::format("A .cc file, a .so, or one of: {}", fmt::join(BundledJobs(), ", ")), kOnce,
            true},
           {"--input", "PATH", "Files, folders or globs, which may be compressed", kList, true},
           {"--output", "DIR", "The folder to create, or - for stdout", kOnce, true},
           {"--one-file", "", "Make --output one file, whose name may give its format"},
           {"--reducers", "N", "How many reducers and part files; 0 for map-only"},
           {"-D", "NAME=VALUE", "A setting for the job", kRepeated},
           {"--file", "PATH[#NAME]", "A side file for the job's tasks", kRepeated},

           {"--cxxflags", "FLAGS", "More compiler flags for a .cc file", kRepeated}}};
}

OptionGroup ExecutionOptions() {
  return {"Execution options",
          {{"--overwrite", "", "Replace earlier output, once the job has succeeded"},
           {"--skip-bad-records", "N", "Tolerate and count up to N malformed lines"},
           {"--check", "", "Check the comparators and partitioner on all keys, not a sample"},
           {"--strict", "",
            "Fail, and write no output, if a check finds a fault or a guess is doubtful"},
           {"--split-size", "SIZE", "Input per map task (default: from its size)"},
           {"--task-timeout", "TIME", "Kill a task with no progress (default 10m; 0: never)"},
           {"--deadline", "TIME", "Fail the job if it has not ended so long after its start"},
           {"--no-backup-tasks", "", "Start no second attempt at a slow task"},
           {"--no-sync", "", "Do not flush the output to disk"},
           {"--fault", "KIND@POINT", "Cause a fault, such as kill-worker@after-map:3", kRepeated},
           {"--chaos", "SEED", "Cause faults drawn from this number"},
           {"--shuffle-ties", "SEED", "Permute equal keys' records, as Hadoop may"}}};
}

OptionGroup ReportOptions() {
  return {"Report options",
          {{"--json", "", "Print the result on stdout as one JSON object"},
           {"--quiet", "", "Print only warnings and errors"},
           {"--verbose", "", "Print each task's start and end, and what it printed"},
           ReportFileOption()}};
}

void SetSetting(proto::JobSpec& spec, const std::string& name, const std::string& value) {
  auto& settings = *spec.mutable_settings();
  const auto found = std::ranges::find(settings, name, &proto::Setting::name);
  proto::Setting& setting = found != settings.end() ? *found : *settings.Add();
  setting.set_name(name);
  setting.set_value(value);
}

proto::JobSpec ExecutionFrom(const Arguments& arguments) {
  proto::JobSpec spec;
  spec.set_command(arguments.CommandLine());
  spec.set_client_folder(fs::current_path());
  spec.set_overwrite(arguments.Has("--overwrite"));
  spec.set_check_all(arguments.Has("--check"));
  spec.set_strict(arguments.Has("--strict"));
  spec.set_no_sync(arguments.Has("--no-sync"));
  for (const std::string& fault : arguments.All("--fault"))
    spec.add_faults(Fault::Parse(fault).Spec());
  if (const auto seed = arguments.Number("--chaos", 0, UINT64_MAX)) spec.set_chaos_seed(*seed);
  if (const auto seed = arguments.Number("--shuffle-ties", 0, UINT64_MAX))
    spec.set_shuffle_ties_seed(*seed);
  spec.set_no_backup_tasks(arguments.Has("--no-backup-tasks"));
  spec.set_split_size(arguments.Size("--split-size", 1).value_or(0));
  spec.set_skip_bad_records(arguments.Number("--skip-bad-records", 0, UINT64_MAX).value_or(0));
  if (const auto deadline = arguments.Duration("--deadline"))
    spec.set_deadline_ms(std::max<uint64_t>(static_cast<uint64_t>(deadline->count()), 1));
  spec.set_task_timeout_ms(static_cast<uint64_t>(
      arguments.Duration("--task-timeout").value_or(kDefaultTaskTimeout).count()));
  return spec;
}

proto::JobSpec JobSpecFrom(const Arguments& arguments) {
  proto::JobSpec spec = ExecutionFrom(arguments);
  for (const std::string& input : arguments.All("--input")) {
    if (input.empty()) throw UsageError("--input is empty");
    spec.add_inputs(input);
  }
  spec.set_output(arguments.Text("--output").value_or(""));
  if (const auto reducers = arguments.Number("--reducers", 0, kMaxReducers)) {
    spec.set_reducers(static_cast<int>(*reducers));
  }
  for (const std::string& setting : arguments.All("-D")) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError(fmt::format("-D takes NAME=VALUE, not {}", ShellQuote(setting)));
    }
    SetSetting(spec, setting.substr(0, equals), setting.substr(equals + 1));
  }
  for (const std::string& file : arguments.All("--file")) {
    std::error_code error;
    const size_t mark = fs::exists(file, error) ? std::string::npos : file.rfind('#');
    proto::SideFile& side_file = *spec.add_side_files();
    side_file.set_path(file.substr(0, mark));
    if (mark != std::string::npos) side_file.set_name(file.substr(mark + 1));
  }
  spec.set_one_file(arguments.Has("--one-file"));
  SetInputForm(arguments, spec);
  SetOutputForm(arguments, spec);
  spec.set_library(FindLibrary(arguments.Text("JOB").value_or(""), arguments));
  spec.set_name(fs::path(arguments.Text("JOB").value_or("")).stem());
  return spec;
}

ReportStyle ReportStyleFrom(const Arguments& arguments) {
  return {.json = arguments.Has("--json"),
          .quiet = arguments.Has("--quiet"),
          .verbose = arguments.Has("--verbose")};
}

}  // namespace faro
