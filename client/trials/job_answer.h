// A job's output as lines in memory, to compare with another.
#pragma once

#include <map>

#include "client/report/verdict.h"
#include "common/files/file.h"

namespace faro {

class JobAnswer {
 public:
  // Of a file or a folder. Throws Error, also for more than the limit.
  explicit JobAnswer(const fs::path& output);

  size_t Parts() const;

  // For an answer that a person has saved: drops the blank lines at its end, unless `found` has
  // some.
  void DropBlankEnd(const JobAnswer& found);

  // With `in_order`, the lines have to come in the same order, part after part.
  std::optional<Difference> FirstDifferenceIn(const JobAnswer& found, bool in_order) const;

 private:
  struct Part {
    std::string name;
    size_t first_line;
  };

  // The main output, or a named one.
  struct Folder {
    std::string PlaceOf(size_t line) const;

    std::vector<Part> parts;
    std::vector<std::string> lines;
    std::optional<std::string> header;  // Of a table, whose parts each repeat it.
  };

  void Add(const fs::path& file, const fs::path& name);

  std::map<fs::path, Folder> folders_{{"", {}}};
  uint64_t bytes_ = 0;
};

}  // namespace faro
