#include "rundir/disk_cap.h"

#include "base/text.h"
#include "rundir/workers.h"

namespace shahmat {
namespace {

constexpr uint64_t kBucket = RunDirectory::kShardsPerBucket;

uint64_t bytes_beside_games(const RunDirectory& run) {
  uint64_t bytes = 0;
  for (const fs::path& directory :
       {run.nets(), run.checkpoints(), run.metrics(), run.ratings(), run.logs()}) {
    for (const std::string& name : list_names(directory)) bytes += size_or_zero(directory / name);
  }
  return bytes;
}

}  // namespace

DiskCap::DiskCap(RunDirectory run, uint64_t cap_bytes, const std::vector<ShardSpan>& spans)
    : run_(std::move(run)), cap_bytes_(cap_bytes), spans_(spans.begin(), spans.end()) {
  for (ShardSpan& span : spans_) {
    newest_spans_[span.worker] = &span;
    shard_bytes_ += span.bytes;
  }
}

void DiskCap::track(const fs::path& shard) {
  if (!shard.native().starts_with("games/")) return;
  const uint64_t sequence = parse_number<uint64_t>(shard.stem().string()).value_or(0);
  ShardSpan*& span = newest_spans_[worker_of(shard)];
  if (span == nullptr || span->first / kBucket != sequence / kBucket)
    span = &spans_.emplace_back(ShardSpan{worker_of(shard), sequence});
  const uint64_t bytes = size_or_zero(run_.root() / shard);
  span->end = sequence + 1;
  span->bytes += bytes;
  shard_bytes_ += bytes;
}

void DiskCap::recount(ShardSpan& span) {
  shard_bytes_ -= std::exchange(span.bytes, 0);
  for (uint64_t sequence = span.end; sequence-- > span.first;)
    span.bytes += size_or_zero(run_.root() / run_shard(span.worker, sequence));
  shard_bytes_ += span.bytes;
  while (span.first < span.end && !fs::exists(run_.root() / run_shard(span.worker, span.first)))
    ++span.first;
}

void DiskCap::delete_first(ShardSpan& span) {
  const fs::path path = run_.root() / run_shard(span.worker, span.first);
  const uint64_t bytes = std::min(span.bytes, size_or_zero(path));
  // A checkpoint's accounts are from before the deletions that followed it.
  if (!fs::remove(path)) {
    recount(span);
    return;
  }
  span.bytes -= bytes;
  shard_bytes_ -= bytes;
  // Its worker has moved on from a bucket whose last shard is out.
  std::error_code not_empty;
  if (++span.first % kBucket == 0) fs::remove(path.parent_path(), not_empty);
}

bool DiskCap::enforce(const std::set<fs::path>& needed) {
  if (cap_bytes_ == 0) return true;
  const uint64_t other_bytes = bytes_beside_games(run_);
  const auto is_over = [&] { return other_bytes + shard_bytes_ > cap_bytes_; };
  for (auto span = spans_.begin(); span != spans_.end() && is_over();) {
    if (span->first == span->end) {
      shard_bytes_ -= span->bytes;
      if (const auto newest = newest_spans_.find(span->worker);
          newest != newest_spans_.end() && newest->second == &*span) {
        newest_spans_.erase(newest);
      }
      span = spans_.erase(span);
    } else if (needed.contains(run_shard(span->worker, span->first))) {
      ++span;
    } else {
      delete_first(*span);
    }
  }
  return !is_over();
}

}  // namespace shahmat
