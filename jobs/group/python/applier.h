// The last stage of a step whose rows go to Python.
#pragma once

#include "jobs/group/python/interpreter.h"
#include "jobs/group/python/row_packets.h"

namespace faro::group {

// Its output is what the function gives back, or with no function the packets themselves.
class Applier {
 public:
  Applier(const ApplyOption& option, Passing passing, raw::Host host, raw::Writer& out);

  void Add(const raw::Record& record) { packets_.Add(record); }
  void EndGroup() { packets_.EndGroup(); }
  void Finish();

 private:
  Passing passing_;
  std::unique_ptr<Interpreter> python_;
  RowPackets packets_;
};

// For the planning task, so that a function which cannot be found does not cost the maps.
void CheckFunction(const ApplyOption& option, raw::Host host);

}  // namespace faro::group
