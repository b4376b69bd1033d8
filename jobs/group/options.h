// The options of one step of `faro group`, as far as they can be read without its files.
#pragma once

#include <faro/settings.h>

#include <map>

#include "jobs/group/function.h"
#include "jobs/group/gap.h"

namespace faro::group {

using Texts = std::vector<std::string>;

struct JoinOption {
  std::string file;
  std::string label;  // Of its inputs.
  bool is_as_of = false;
  bool is_inner = false;
  std::optional<Gap> within;
};

// Rows go to Python: to a function, or with none into the output, for the package to read.
struct ApplyOption {
  std::string function;
  bool takes_groups = false;
  bool takes_columns = false;  // As Arrow has them, and not as rows.
  std::string python;
  std::string folder;
  bool skips_bad_records = false;
};

struct GivenType {
  std::string column;
  raw::CellKind kind = raw::CellKind::kText;
};

struct Options {
  // Whether a row's output depends on the others of its group.
  bool LooksAtGroups() const {
    return top != 0 || !aggregates.empty() || !added.empty() || join || !command.empty() ||
           (apply && apply->takes_groups);
  }
  bool WritesWholeRows() const { return aggregates.empty() && selected.empty(); }

  Texts where;
  Texts by;
  Texts sort;
  uint64_t top = 0;
  Texts selected;
  std::map<std::string, Texts> added;  // By flag.
  std::vector<FunctionCall> aggregates;
  std::optional<Gap> session;  // Only with aggregates.
  std::optional<JoinOption> join;
  std::string command;
  std::optional<ApplyOption> apply;
  Texts having;

  // These follow from the step's place among the others.
  Texts folders;
  std::string time_zone;
  std::vector<GivenType> types;
  bool is_first = true;
  bool is_last = true;
  bool writes_buckets = true;   // If not, a time of --by stays whole for the next step.
  size_t cut_width = SIZE_MAX;  // How many of the --by columns may decide a row's reducer.
};

// Each flag is a setting of its own name, with a NUL after each value. In a step after the first,
// the step's number and a space come before the name.
Texts ValuesOf(const Settings& settings, std::string_view flag);

std::vector<GivenType> ReadTypes(const Settings& settings);

// Of one of the user's steps, from 1. Throws a usage Error.
Options ReadOptions(const Settings& settings, size_t step);

}  // namespace faro::group
