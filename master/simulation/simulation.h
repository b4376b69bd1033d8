// Plays a job on a cluster that exists only as a model. The real scheduler decides, on a virtual
// clock.
#pragma once

#include <functional>

#include "master/scheduler/events.h"
#include "master/simulation/profile.h"
#include "master/simulation/scenario.h"
#include "proto/cluster.pb.h"

namespace faro::simulation {

// Sees all that the scheduler is told, and all that it answers.
using Observer = std::function<void(const Event&, Millis, const std::vector<Action>&)>;

// The job's status and timeline, which are the same bytes for the same arguments on any machine.
// Throws a usage Error for a job that is too large.
proto::JobView Simulate(const Profile& profile, const Scenario& scenario,
                        const Observer& observer = {});

}  // namespace faro::simulation
