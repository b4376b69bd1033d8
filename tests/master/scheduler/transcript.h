// Events and actions as lines of text, in which w1 is a worker, j1 a job and a1 an attempt.
//
//   at 1500                 The time of the events that follow, in milliseconds.
//   tick
//   w1 joins | is-lost | drains
//   j1 is-submitted [timeout=MS] [no-backups=1] | is-aborted
//   a1 advances | stalls [bytes=N]
//   a1 succeeds [bytes=N] [maps=N] [reduces=N] [digest=N]
//   a1 fails | fails-fatally | cannot-fetch attempt=N
//     -> ACTION             What the scheduler answered.
#pragma once

#include <string>

#include "master/scheduler/events.h"

namespace faro {

// Throws std::invalid_argument unless `line` is an event just as LineOf writes it.
Event ParseEvent(const std::string& line);

std::string LineOf(const Event& event);
std::string LineOf(const Action& action);

// The action without its subject, such as "kill: outrun".
std::string KindOf(const Action& action);

}  // namespace faro
