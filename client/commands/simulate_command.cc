#include "client/commands/commands.h"
#include "client/options/cluster_options.h"
#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/trials/scenario_options.h"
#include "client/trials/simulate.h"
#include "common/errors/error.h"

namespace faro {
namespace {

int RunSimulation(const Arguments& arguments) {
  if (arguments.Has("--profile")) return SimulateAndReport(ExecutionFrom(arguments), arguments);
  if (!arguments.Has("JOB") || !arguments.Has("--input"))
    throw UsageError("faro simulate needs a JOB and its --input, or else --profile FILE",
                     "see faro simulate --help");
  return SimulateAndReport(JobSpecFrom(arguments), arguments);
}

}  // namespace

Command SimulateCommand() {
  OptionGroup job = JobChoiceOptions();
  for (Option& option : job.options) option.required = false;
  return {.name = "simulate",
          .summary = "Measure a job on a sample, and play it on a cluster of any size",
          .examples =
              "  faro simulate max-temp --input sample.txt --scale-to 1T --workers 1746 --reducers "
              "4000 \\\n"
              "    --disk 40M --network 1Gb --slow 1%:10 --kill 200@60s --report run.html\n"
              "  faro simulate my_job.cc --input sample.txt --save-profile job.json\n"
              "  faro simulate --profile job.json --scale-to 100G --sweep workers=10,100,1000",
          .options = WithoutOptions({job, SimulationOptions(), InputOptions(), OutputOptions(),
                                     ExecutionOptions(), ClusterOptions(), ReportOptions()},
                                    {"--output", "--overwrite", "--no-sync", "--verbose"}),
          .run = RunSimulation};
}

}  // namespace faro
