#pragma once

#include <map>
#include <optional>
#include <stop_token>

#include "base/report/observer.h"

// Each writes to `out` as an Output does, or without one to standard output.
namespace shahmat {

enum class GameFormat : uint8_t { Pgn, JsonLines, V6 };

struct ExportReport {
  uint64_t games = 0, damaged_shards = 0;
  uint64_t left_out = 0;  // of those games, for lack of the result or the targets that V6 needs
};

// `paths` are shards, directories of them, or runs.
ExportReport export_games(const std::vector<std::string>& paths, GameFormat format,
                          const std::optional<std::string>& out, const std::stop_token& stop,
                          const Observer& observer);

enum class NetworkFormat : uint8_t { Shahmat, Shahmat16, Lc0, Onnx };
const std::map<std::string, NetworkFormat>& network_formats();

void export_network(const std::string& name, NetworkFormat format,
                    const std::optional<std::string>& out, const std::stop_token& stop,
                    const Notify& notify);

}  // namespace shahmat
