// Where things are in the folder that holds a job's captured code and side files.
#pragma once

#include <filesystem>

namespace faro {

inline std::filesystem::path CapturedLibrary(const std::filesystem::path& job_folder) {
  return job_folder / "job.so";
}
inline std::filesystem::path CapturedFiles(const std::filesystem::path& job_folder) {
  return job_folder / "files";
}

// For Spark's executors. `input` is absolute, and its folders' names may stand for columns.
inline std::filesystem::path CapturedInput(const std::filesystem::path& job_folder,
                                           const std::filesystem::path& input) {
  return job_folder / "inputs" / input.lexically_normal().relative_path();
}

}  // namespace faro
