#include "client/trials/check.h"

#include <faro/detail/describe.h>
#include <fmt/format.h>

#include <set>

#include "client/options/cluster_options.h"
#include "client/options/job_options.h"
#include "client/trials/job_answer.h"
#include "client/trials/trial_runner.h"
#include "common/errors/stated_limits.h"
#include "common/protocol/problem.h"
#include "common/text/text.h"

namespace faro {
namespace {

constexpr std::string_view kKeptState =
    "a mapper keeps state between lines, or a combiner changes the result";
constexpr std::string_view kInexactCombiner = "a combiner changes the result";
constexpr std::string_view kPartedGroups =
    "the partitioner parts a group, or a reducer keeps state between groups";
constexpr std::string_view kTieOrder =
    "records that sort as equal differ in other fields; sort by one more field to break the tie";
constexpr std::string_view kSideEffects = "the code is random, or has side effects";

struct Variation {
  std::string name;
  std::string flags;
  std::string_view usual_cause;  // Of a difference.
  proto::JobSpec spec;
  proto::ClusterSize size;
  bool keeps_parts = true;  // Whether each record should stay in its place.
};

// Each changes one thing.
std::vector<Variation> VariationsOf(const TrialRunner& runner, const proto::JobSpec& spec,
                                    const Trial& first) {
  std::vector<Variation> all;
  const auto add = [&](std::string name, std::string flags, std::string_view cause) -> Variation& {
    return all.emplace_back(
        Variation{std::move(name), std::move(flags), cause, spec, runner.Size()});
  };
  const uint64_t split_size = std::max<uint64_t>(runner.InputBytes() / 7, 1);
  SetSplitSize(add("small splits", fmt::format("--split-size {}", split_size), kKeptState).spec,
               split_size);
  add("little memory", "--memory 16M", kInexactCombiner).size.set_memory(kLeastMemory);

  const auto reducers = static_cast<int>(first.status.reduce().tasks());
  const proto::StepRules::Reducers rule = first.timeline.rules().rbegin()->reducers();
  std::set others{1, 3, 7};
  // A job that names its number may need just one, or have a partitioner that needs them all.
  if (rule == proto::StepRules::OWN && !spec.has_reducers())
    others = {1, reducers == 1 ? 1 : std::min<int>(reducers + 4, detail::kMaxReducers)};
  if (rule == proto::StepRules::FIXED || reducers == 0) others.clear();
  others.erase(reducers);
  for (const int other : others) {
    Variation& variation = add(Plural(static_cast<uint64_t>(other), "reducer"),
                               fmt::format("--reducers {}", other), kPartedGroups);
    SetReducers(variation.spec, other);
    variation.keeps_parts = false;
  }
  for (const uint64_t seed : {1U, 2U}) {
    if (reducers != 0 || first.status.steps() > 1)
      add("another order of equal keys", fmt::format("--shuffle-ties {}", seed), kTieOrder)
          .spec.set_shuffle_ties_seed(seed);
  }
  std::vector<std::string> faults = {"crash-task@map:0", "kill-worker@after-map:1"};
  if (reducers != 0 && first.status.steps() == 1) faults.emplace_back("crash-task@reduce:0");
  add("faults", fmt::format("--fault {}", fmt::join(faults, " --fault ")), kSideEffects)
      .spec.mutable_faults()
      ->Assign(faults.begin(), faults.end());
  return all;
}

std::string DescribeRun(const Verdict::Run& run) {
  const auto show = [](const std::optional<std::string>& line) {
    return line ? Printable(detail::Quote(*line, 200)) : "no more lines";
  };
  std::string text =
      fmt::format("{:<9}{}{}\n",
                  run.problem      ? "FAILED"
                  : run.difference ? "DIFFERS"
                                   : "ok",
                  run.name, run.flags.empty() ? "" : " (" + Printable(run.flags) + ')');
  if (run.problem) text += DescribeProblem(*run.problem);
  if (const auto& difference = run.difference) {
    text += fmt::format("  at:       {}\n  expected: {}\n  found:    {}\n",
                        Printable(difference->where), show(difference->expected),
                        show(difference->found));
    if (!run.usual_cause.empty()) text += fmt::format("  usually:  {}\n", run.usual_cause);
  }
  return text;
}

class Check {
 public:
  Check(const proto::JobSpec& spec, const Arguments& arguments)
      : style_(ReportStyleFrom(arguments)), runner_(spec, arguments) {}

  Verdict Run(const std::optional<std::string>& expected_path, bool varies_reducers) {
    std::optional<JobAnswer> expected;
    if (expected_path) expected.emplace(*expected_path);
    proto::JobSpec spec = runner_.Spec();
    // The full checks turn the maps' hash tables off, so only the first run has them.
    proto::JobSpec checked = spec;
    checked.set_check_all(true);
    const Trial first = Try(checked, runner_.Size());
    if (!first.Succeeded()) {
      Add({"as given", "--check", first.status.problem()});
      return verdict_;
    }
    const JobAnswer answer(first.output);
    Add({"as given", "--check"});
    if (expected) {
      expected->DropBlankEnd(answer);
      // Another engine may have shared the keys out otherwise.
      const bool in_order = expected->Parts() == 1 && answer.Parts() == 1;
      Add({"the expected output", "--expect " + ShellQuote(*expected_path), std::nullopt,
           expected->FirstDifferenceIn(answer, in_order)});
    }
    for (Variation& variation : VariationsOf(runner_, spec, first)) {
      if (!variation.keeps_parts && !varies_reducers) continue;
      // Only several reducers can show a group that is split among them.
      variation.spec.set_check_all(!variation.keeps_parts);
      const Trial trial = Try(variation.spec, variation.size);
      Verdict::Run run{.name = variation.name,
                       .flags = variation.flags,
                       .usual_cause = std::string(variation.usual_cause)};
      if (trial.Succeeded()) {
        run.difference = answer.FirstDifferenceIn(JobAnswer(trial.output), variation.keeps_parts);
      } else {
        run.problem = trial.status.problem();
      }
      Add(std::move(run));
    }
    return verdict_;
  }

  void Print(const std::string& text) const {
    if (!style_.quiet) (style_.json ? PrintToStderr : PrintToStdout)(text);
  }

 private:
  Trial Try(const proto::JobSpec& spec, const proto::ClusterSize& size) {
    Trial trial = runner_.Run(spec, size);
    if (trial.status.problem().kind() == proto::Problem::USAGE)
      throw ProblemError(trial.status.problem());
    for (const proto::Warning& warning : trial.status.warnings()) {
      if (std::ranges::count(verdict_.warnings, warning.code(), &proto::Warning::code) == 0)
        *verdict_.warnings.Add() = warning;
    }
    return trial;
  }

  void Add(Verdict::Run run) {
    Print(DescribeRun(run));
    verdict_.runs.push_back(std::move(run));
  }

  ReportStyle style_;
  TrialRunner runner_;
  Verdict verdict_;
};

}  // namespace

std::vector<OptionGroup> CheckOptionsWith(std::vector<OptionGroup> groups) {
  groups.insert(groups.end(), {{"Check options",
                                {{"--expect", "PATH", "A folder or a file with the right output"}}},
                               ExecutionOptions(),
                               ClusterOptions(),
                               ReportOptions()});
  return WithoutOptions(std::move(groups), {"--output", "-output", "--one-file", "--overwrite",
                                            "--no-sync", "--check", "--strict", "--fault",
                                            "--chaos", "--shuffle-ties", "--verbose", "--report"});
}

int CheckAndReport(const proto::JobSpec& spec, const Arguments& arguments) {
  const std::optional<std::string> expected = arguments.Text("--expect");
  if (expected && !fs::exists(*expected))
    throw UsageError(fmt::format("--expect {} does not exist", ShellQuote(*expected)));
  Check check(spec, arguments);
  // Whoever asks for one reducer may need it, as for a total order.
  const bool asks_for_one =
      spec.reducers() == 1 && (arguments.Has("--reducers") || arguments.Has("-numReduceTasks"));
  const Verdict verdict = check.Run(expected, !asks_for_one);
  for (const proto::Warning& warning : verdict.warnings) PrintToStderr(DescribeWarning(warning));
  check.Print(fmt::format("{} {} the check\n", Printable(spec.name()),
                          verdict.Passed() ? "passed" : "failed"));
  if (arguments.Has("--json")) PrintToStdout(AsJson(verdict));
  return verdict.Passed() ? 0 : kExitFailed;
}

}  // namespace faro
