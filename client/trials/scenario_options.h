// The options of a simulation.
#pragma once

#include "client/options/command.h"
#include "master/simulation/profile.h"
#include "master/simulation/scenario.h"

namespace faro {

OptionGroup SimulationOptions();

// The same after --simulate, for a command that usually runs its job.
OptionGroup SimulationOptionsWithSwitch();

// Whether --simulate was given. Throws a usage Error for the other options without it.
bool WantsSimulation(const Arguments& arguments);

// The values of one option that are to be tried in turn.
struct Sweep {
  std::string name;  // Empty with no --sweep.
  std::vector<std::string> labels;
  std::vector<double> values;
  std::vector<simulation::Scenario> scenarios;  // At least one.
};

// What is not given is as it was when the job was measured. Throws a usage Error.
Sweep ScenariosFrom(const Arguments& arguments, const proto::JobSpec& spec,
                    const simulation::Profile& profile);

// "1 TiB of input, on 1,746 workers with 256 MiB of memory each; ..."
std::string DescribeScenario(const simulation::Scenario& scenario);

}  // namespace faro
