#include "master/job/places.h"

#include "common/protocol/input_file.h"
#include "formats/any_file.h"

namespace faro {

void LocatePlaces(const proto::JobSpec& spec, proto::JobStatus& status) {
  const auto locate = [&](proto::Place& place) {
    const LocatedLine line = Locate(place.path(), place.offset());
    place.set_is_row(line.is_row);
    place.set_offset(StoredOffsetOf(place.offset()));
    place.set_line(line.number);
    if (line.start) place.set_text(*line.start);
    place.set_path(ShownPath(spec, place.path()));
  };
  if (status.has_problem()) ShowOriginals(spec, *status.mutable_problem());
  if (status.problem().has_place()) locate(*status.mutable_problem()->mutable_place());
  for (proto::Warning& warning : *status.mutable_warnings()) {
    if (warning.has_place()) locate(*warning.mutable_place());
  }
}

}  // namespace faro
