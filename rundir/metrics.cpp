#include "rundir/metrics.h"

#include <bit>
#include <cmath>
#include <fstream>

#include "base/host/writing.h"
#include "base/stopwatch.h"
#include "rundir/tensorboard.pb.h"

namespace shahmat {
namespace {

// Far more than a line, so that the last whole ones begin within it.
constexpr uint64_t kTailBytes = 8192;

// TFRecord's checksum: CRC-32C, rotated and offset.
uint32_t masked_crc(std::string_view bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int i = 0; i < 8; ++i) crc = (crc >> 1) ^ ((crc & 1) * 0x82F63B78);
  }
  return std::rotr(~crc, 15) + 0xA282EAD8;
}

std::string little_endian(uint64_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

void append_event(const fs::path& path, proto::TensorBoardEvent& event) {
  event.set_wall_time(unix_time());
  const std::string data = event.SerializeAsString();
  const std::string length = little_endian(data.size(), 8);
  append_to_file(path, length + little_endian(masked_crc(length), 4) + data +
                           little_endian(masked_crc(data), 4));
}

// The next of the learner's lines. The rater's, and any that a kill cut short, are passed over.
std::optional<Json> next_row(std::istream& file) {
  for (std::string line; std::getline(file, line);) {
    if (line.find("\"run/seconds\"") == std::string::npos) continue;
    Json row = Json::parse(line, nullptr, false);
    if (row.is_object() && row["step"].is_number()) return row;
  }
  return std::nullopt;
}

}  // namespace

MetricsWriter::MetricsWriter(const RunDirectory& run, uint64_t learner)
    : lines_(run.metrics() / (RunDirectory::numbered(learner) + ".jsonl")),
      events_(run.metrics() / ("events.out.tfevents." + RunDirectory::numbered(learner))) {}

void MetricsWriter::write(uint64_t step, const Scalars& scalars) {
  if (size_or_zero(events_) == 0) {
    // Version 1 makes TensorBoard drop what a resumed run does over again.
    proto::TensorBoardEvent header;
    header.set_file_version("brain.Event:1");
    append_event(events_, header);
  }
  Json line{{"step", step}, {"time", unix_time()}};
  proto::TensorBoardEvent event;
  event.set_step(static_cast<int64_t>(step));
  for (const auto& [name, value] : scalars) {
    if (!std::isfinite(value)) continue;
    line[name] = value;
    auto& scalar = *event.mutable_summary()->add_value();
    scalar.set_tag(name);
    scalar.set_simple_value(static_cast<float>(value));
  }
  append_to_file(lines_, to_text(line) + '\n');
  append_event(events_, event);
}

std::vector<Json> sample_metrics(const RunDirectory& run, size_t count) {
  std::vector<fs::path> files;
  uint64_t total = 0;
  for (const std::string& name : list_names(run.metrics())) {
    if (name.ends_with(".jsonl")) total += size_or_zero(files.emplace_back(run.metrics() / name));
  }
  std::vector<Json> rows;
  const auto add = [&](Json row) {
    while (!rows.empty() && rows.back()["step"] >= row["step"]) rows.pop_back();
    rows.push_back(std::move(row));
  };

  const uint64_t stride = total / count + 1;
  // A file's first line is always read: it says which steps were done again.
  for (const fs::path& path : files) {
    const uint64_t size = size_or_zero(path);
    std::ifstream file(path);
    // The rest of a line that is entered in the middle does not parse.
    for (uint64_t offset = 0; offset < size; offset += stride) {
      if (std::cmp_less(std::streamoff{file.tellg()}, offset))
        file.seekg(static_cast<std::streamoff>(offset));
      if (auto row = next_row(file)) add(std::move(*row));
    }
  }
  if (files.empty()) return rows;
  std::ifstream newest(files.back());
  const uint64_t size = size_or_zero(files.back());
  newest.seekg(static_cast<std::streamoff>(size - std::min(size, kTailBytes)));
  std::optional<Json> last;
  while (auto row = next_row(newest)) last = std::move(row);
  if (last) add(std::move(*last));
  return rows;
}

}  // namespace shahmat
