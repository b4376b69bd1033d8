#include "common/protocol/problem.h"

#include "common/files/file.h"

namespace faro {

using proto::Problem;

ProblemError::ProblemError(Problem described)
    : Error(described.message(), described.hint(),
            described.kind() == Problem::FATAL || described.kind() == Problem::WRONG_GUESS
                ? Kind::kFatal
            : described.kind() == Problem::USAGE ? Kind::kUsage
                                                 : Kind::kTransient),
      problem(std::move(described)) {}

Problem ProblemOf(const std::exception& exception) {
  if (const auto* whole = dynamic_cast<const ProblemError*>(&exception)) return whole->problem;
  Problem problem;
  problem.set_message(exception.what());
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    problem.set_message("there is not enough memory");
    problem.set_hint("lower --memory or --workers, or raise ulimit -v");
  }
  if (const auto* error = dynamic_cast<const Error*>(&exception)) {
    if (error->kind == Error::Kind::kFatal) problem.set_kind(Problem::FATAL);
    if (error->kind == Error::Kind::kUsage) problem.set_kind(Problem::USAGE);
    problem.set_hint(error->hint);
    problem.set_input(error->input);
    if (error->log) problem.set_log(*error->log);
    problem.set_detail(error->detail);
    if (error->place) {
      problem.mutable_place()->set_file_number(static_cast<uint32_t>(error->place->file));
      problem.mutable_place()->set_offset(error->place->offset);
    }
  }
  if (const auto* placed = dynamic_cast<const ErrorAt*>(&exception)) {
    problem.mutable_place()->set_path(placed->path);
    problem.mutable_place()->set_offset(placed->offset);
  }
  return problem;
}

Problem ProblemOf(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& thrown) {
    return ProblemOf(thrown);
  }
}

void BlameScratchDisk(proto::Problem& problem) {
  for (const int error : {ENOSPC, EFBIG}) {
    if (problem.hint() == RemedyWhenFull(error, Disk::kOutput))
      problem.set_hint(RemedyWhenFull(error, Disk::kScratch));
  }
}

}  // namespace faro
