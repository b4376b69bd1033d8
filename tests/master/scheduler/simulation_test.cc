// FARO_SIMULATIONS sets the number of simulations, and FARO_FIRST_SEED the seed of the first.
#include "tests/master/scheduler/simulation.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

namespace faro {
namespace {

constexpr uint64_t kQuickShare = 300;
constexpr size_t kTranscriptBytesShown = 4000;

uint64_t Setting(const char* name, uint64_t otherwise) {
  const char* const value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoull(value);
}

std::string EndOf(const std::string& transcript) {
  if (transcript.size() <= kTranscriptBytesShown) return transcript;
  return "..." +
         transcript.substr(transcript.find('\n', transcript.size() - kTranscriptBytesShown));
}

TEST(Simulation, SchedulerKeepsEveryRuleWhateverBreaks) {
  const uint64_t first = Setting("FARO_FIRST_SEED", 1);
  const uint64_t count = Setting("FARO_SIMULATIONS", kQuickShare);
  uint64_t events = 0;
  std::map<std::string, uint64_t> actions;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const Simulated run = Simulate(seed);
    ASSERT_TRUE(run.broken_rule.empty())
        << EndOf(run.transcript) << "seed " << seed << " broke the rule: " << run.broken_rule
        << "\nto repeat it, set FARO_FIRST_SEED=" << seed << " FARO_SIMULATIONS=1";
    events += run.events;
    for (const auto& [kind, times] : run.actions) actions[kind] += times;
  }
  std::cout << count << " simulations held, over " << events << " events\n";
  if (count < kQuickShare) return;

  // Rules that held mean little unless every kind of decision came up.
  for (const char* kind : {"start",
                           "backup",
                           "commit",
                           "discard",
                           "complete",
                           "set aside",
                           "retire",
                           "kill: outrun",
                           "kill: timed out",
                           "kill: preempted",
                           "kill: job ended",
                           "retry: failed",
                           "retry: timed out",
                           "retry: worker lost",
                           "retry: input lost",
                           "retry: output lost",
                           "retry: preempted",
                           "kill: input changed",
                           "retry: input changed",
                           "fail the job: failed",
                           "fail the job: fatal",
                           "fail the job: timed out",
                           "fail the job: worker lost",
                           "fail the job: output lost"}) {
    EXPECT_GT(actions[kind], 0) << kind;
    if (count > kQuickShare) std::cout << "  " << kind << ": " << actions[kind] << '\n';
  }
}

TEST(Simulation, RepeatsItselfFromASeed) {
  EXPECT_EQ(Simulate(7).actions, Simulate(7).actions);
  EXPECT_NE(Simulate(7).actions, Simulate(8).actions);
}

}  // namespace
}  // namespace faro
