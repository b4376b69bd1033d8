// Turns a command's text into a program to start, and explains what goes wrong with it.
#pragma once

#include "common/hadoop/config.h"

namespace faro::streaming {

struct Launch {
  std::string program;             // Its path. A relative one is from the task's working folder.
  std::vector<std::string> words;  // With the program's name first.
  // What the author should know if it fails, such as that it has no #! line and sh ran it.
  std::string caveat;
};

// Seeks the program in `task_folder` and then on `search_path`. Throws an Error that
// says why it cannot start.
Launch PrepareLaunch(const Config& config, const RoleConfig& step, const std::string& task_folder,
                     const std::string& search_path);

// The likely cause of, and remedy for, a wait status that is not 0. It may be empty.
std::string AdviseOnExit(const Config& config, const RoleConfig& step, const Launch& launch,
                         int wait_status);

// What one run of a mapper was fed.
struct FedRange {
  std::string path;
  std::string decompressor;  // "gzip", "bzip2", "zstd" or "deflate"; or empty.
  uint64_t begin = 0;        // Whole lines, as offsets after decompression.
  uint64_t end = 0;
  bool whole_file = false;
  bool has_cr = false;  // Some line ended in CR or CRLF, which the mapper got as LF.
};

// Shell commands that repeat a failure from `config.client_folder`, with the command's environment
// and with shipped files at their original paths. Those for a combiner or a reducer first have Faro
// write out its input.
std::string ReproduceMapper(const Config& config, const Properties& properties,
                            const FedRange& fed);
std::string ReproduceReducer(const Config& config, const Properties& properties,
                             const RoleConfig& step, int partition);

}  // namespace faro::streaming
