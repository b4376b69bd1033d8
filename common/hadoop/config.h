// What a streaming job's properties mean. The command reads them to refuse a job before it starts,
// and each task reads them again.
#pragma once

#include <faro/raw/options.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "common/hadoop/properties.h"

namespace faro::streaming {

// One -k F[.C][nr][,F[.C][nr]], with the separate -n and -r words already applied to it.
struct KeySpec {
  uint32_t begin_field = 1;  // Fields and bytes count from 1, and ends are inclusive.
  uint32_t begin_byte = 1;
  uint32_t end_field = 0;  // 0 for the end of the key.
  uint32_t end_byte = 0;   // 0 for the end of that field.
  bool numeric = false;
  bool reverse = false;
};

// A mapper, a combiner, a reducer or a partitioner.
struct RoleConfig {
  enum class Kind : uint8_t { kIdentity, kCommand, kAggregate, kFieldSelection };

  Kind kind = Kind::kIdentity;
  std::string role;  // Such as "mapper".
  std::string command;
  std::string input_separator = "\t";   // Between key and value, on a command's stdin.
  std::string output_separator = "\t";  // Its output lines are cut at the Nth of these.
  uint32_t key_fields = 1;
  bool reads_only_keys = false;  // These two are for keyonlytext.
  bool writes_only_keys = false;
  std::string selection;  // KEYS:VALUES, for kFieldSelection.
};

// A file, folder or archive that tasks find in their working folder.
struct Shipped {
  std::string name;      // There.
  std::string original;  // Its absolute path at submission.
  bool archive = false;  // It is captured as ArchiveName(name), and unpacked as `name`.
};

inline std::string ArchiveName(const std::string& name) { return ".faro-archive-" + name; }

struct Config {
  enum class InputFormat : uint8_t { kText, kKeyValue, kLines };
  enum class Partitioner : uint8_t { kHash, kKeyFields };

  InputFormat input_format = InputFormat::kText;
  bool reads_sequence_files = false;  // The engine gives each record as a key, a tab and a value.
  bool mapper_gets_key = false;       // Whether a command's lines start with the input's key.
  char key_value_separator = '\t';
  uint64_t lines_per_map = 1;
  std::string record_delimiter;  // Empty for the usual line endings.

  RoleConfig mapper;
  std::optional<RoleConfig> combiner;
  RoleConfig reducer;
  int reducers = 1;
  bool exit_status_matters = true;
  std::string selection_separator = "\t";

  std::string key_field_separator = "\t";
  std::vector<KeySpec> sort_specs;  // None for unsigned bytes of the whole key.
  bool sorts_lines = false;         // After those, by the key, its separator and the value.
  std::optional<RoleConfig> partition_command;  // In place of the next two.
  Partitioner partitioner = Partitioner::kHash;
  std::vector<KeySpec> partition_specs;

  bool drops_output = false;
  std::string output_separator = "\t";
  raw::Compression compression = raw::Compression::kNone;
  std::string reporter_prefix = "reporter:";

  using Variables = std::vector<std::pair<std::string, std::string>>;
  Variables map_variables;  // -cmdenv beats these two.
  Variables reduce_variables;
  Variables cmdenv;
  std::string submitted;  // In milliseconds since 1970. It makes the job's ID its own.
  std::vector<Shipped> shipped;
  std::string client_folder;
  // The job's own command line, quoted for a shell, without its -combiner, -reducer and -output.
  std::string command_line;
};

// Hadoop's cutting of a command into words, with no shell.
std::vector<std::string> CommandWords(std::string_view command);

// Throws faro::BadSetting, naming the property, for a bad value or a Java class that Faro lacks.
Config ReadConfig(const Properties& properties);

}  // namespace faro::streaming
