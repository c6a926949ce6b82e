#include "base/log/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>

#include "base/host/writing.h"
#include "base/stopwatch.h"

namespace shahmat {

Observer logging_to(const fs::path& file, const Observer& observer) {
  constexpr double kProgressSeconds = 10;
  append_to_file(file, "");  // for its clearer errors
  const auto log = std::make_shared<spdlog::logger>(
      "shahmat", std::make_shared<spdlog::sinks::basic_file_sink_mt>(file));
  log->set_pattern("%Y-%m-%d %H:%M:%S %v");
  log->flush_on(spdlog::level::info);
  const auto next_line = std::make_shared<std::atomic<double>>(kProgressSeconds);
  return {[=](const std::string& text) {
            observer.note(text);
            log->info(text);
          },
          [=, uptime = Stopwatch()](const std::string& line) {
            observer.progress(line);
            if (uptime.seconds() < *next_line) return;
            *next_line = uptime.seconds() + kProgressSeconds;
            log->info(line);
          }};
}

}  // namespace shahmat
