#include "master/simulation/time_accounts.h"

#include <fmt/format.h>

#include <numeric>

namespace faro::simulation {

void TimeAccounts::BeginPhase(uint32_t step, TaskKind kind, uint32_t tasks, Micros now) {
  phases_.push_back({step, kind, tasks, phases_.empty() ? Micros() : now});
}

void TimeAccounts::AddMasterWork(Micros time) { phases_.back().master_seconds += SecondsIn(time); }

void TimeAccounts::AddCommit(Micros time, Resource limit, double load) {
  Phase& phase = phases_.back();
  phase.seconds_by_limit.at(static_cast<size_t>(limit)) += SecondsIn(time);
  if (load > phase.heaviest_load)
    std::tie(phase.heaviest_load, phase.heaviest_seconds) = std::pair(load, SecondsIn(time));
}

void TimeAccounts::Report(Micros end, proto::Simulation& report) const {
  constexpr std::array kNames = {"plan", "map", "reduce"};
  report.set_work_seconds(work_);
  report.set_wasted_seconds(waste_);
  int longest = 0;
  for (size_t i = 0; i < phases_.size(); ++i) {
    proto::Simulation::Phase& shown = *report.add_phases();
    shown.set_step(phases_[i].step);
    shown.set_name(kNames.at(static_cast<size_t>(phases_[i].kind)));
    shown.set_tasks(phases_[i].tasks);
    shown.set_seconds(
        SecondsIn((i + 1 < phases_.size() ? phases_[i + 1].start : end) - phases_[i].start));
    if (shown.seconds() > report.phases(longest).seconds()) longest = static_cast<int>(i);
  }
  FindBound(phases_[static_cast<size_t>(longest)], report.phases(longest), report);
}

// The longest phase decides.
void TimeAccounts::FindBound(const Phase& phase, const proto::Simulation::Phase& shown,
                             proto::Simulation& report) {
  constexpr std::array kResources = {"CPU", "disk", "network"};
  const auto percent = [](double part, double whole) {
    return std::min(100.0, 100 * part / std::max(whole, 1e-9));
  };
  if (const double busy = percent(phase.master_seconds, shown.seconds()); busy > 80) {
    report.set_bound_by("the master");
    report.set_evidence(fmt::format("it was busy for {:.0f}% of the {} phase", busy, shown.name()));
  } else if (const double share = percent(phase.heaviest_seconds, shown.seconds());
             phase.heaviest_load >= 1.5 && share > 70) {
    report.set_bound_by("one key");
    report.set_evidence(
        fmt::format("its reducer had {:.1f} times the mean of the records, and ran for {:.0f}% of "
                    "the reduce phase",
                    phase.heaviest_load, share));
  } else {
    const auto& seconds = phase.seconds_by_limit;
    const auto* const most = std::ranges::max_element(seconds);
    report.set_bound_by(kResources.at(static_cast<size_t>(most - seconds.begin())));
    report.set_evidence(fmt::format(
        "it set the pace of {:.0f}% of the work in the {} phase",
        percent(*most, std::accumulate(seconds.begin(), seconds.end(), 0.0)), shown.name()));
  }
}

}  // namespace faro::simulation
