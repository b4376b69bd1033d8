#include "client/commands/commands.h"
#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/trials/check.h"

namespace faro {

Command CheckCommand() {
  return {.name = "check",
          .summary =
              "Run a job under other splits, memory, reducers, ties and faults, and compare the "
              "answers",
          .examples =
              "  faro check my_job.cc --input sample.txt\n"
              "  faro check my_job.cc --input sample.txt --expect answers/ --deadline 30s --json\n"
              "  faro check streaming -input sample.txt -mapper ./map.py -reducer ./reduce.py",
          .options = CheckOptionsWith({JobChoiceOptions(), InputOptions()}),
          .run = [](const Arguments& arguments) {
            return CheckAndReport(JobSpecFrom(arguments), arguments);
          }};
}

}  // namespace faro
