// The one error of Faro and of its jobs.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace faro {

// Where a line or a row is in a step's input, as raw::Host::PlaceOf gives it.
struct InputPlace {
  uint64_t file = 0;
  uint64_t offset = 0;
};

// A failure that is shown in its own words: the cause, and a remedy where there is one. If a mapper
// throws it, Faro adds the line of input.
class Error : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    kFatal,      // It would happen again, so the job fails at once.
    kTransient,  // Another try may succeed.
    kUsage,      // The command was wrong, and ends with status 2.
  };

  explicit Error(const std::string& cause, std::string remedy = {}, Kind how = Kind::kFatal)
      : runtime_error(cause), kind(how), hint(std::move(remedy)) {}

  Kind kind;
  std::string hint;
  std::string input;                // What was being read, if the thrower knows better than Faro.
  std::optional<std::string> log;   // In place of what the task printed.
  std::optional<InputPlace> place;  // Of the line at fault, if a mapper does not have it.
  std::string detail;               // For a program that submitted the job. It is not shown.
};

// The line or row being mapped is malformed. Faro adds the file, the line's number and its text,
// and fails the job without a retry, unless --skip-bad-records allows the line.
class BadRecord : public Error {
 public:
  explicit BadRecord(const std::string& cause) : Error(cause) {}
};

// The job was given wrong settings or side files. It fails without a retry, as wrong usage.
class BadSetting : public Error {
 public:
  explicit BadSetting(const std::string& cause, std::string remedy = {})
      : Error(cause, std::move(remedy), Kind::kUsage) {}
};

}  // namespace faro
