#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shahmat {

// Options as sbatch reads them from #SBATCH lines: quoted, short or abbreviated, and the last wins.
class SbatchOptions {
 public:
  static SbatchOptions of_script(std::string_view script);

  // What follows "#SBATCH" on one line.
  void add_line(std::string_view line);

  // By the full long name, without its dashes.
  bool has(std::string_view name) const { return text(name).has_value(); }
  std::optional<std::string> text(std::string_view name) const;
  std::optional<int> number(std::string_view name) const;

  // Slurm has three options for it, and refuses any two together.
  bool asks_for_memory() const { return has("mem") || has("mem-per-cpu") || has("mem-per-gpu"); }

 private:
  std::vector<std::pair<std::string, std::string>> options_;
};

}  // namespace shahmat
