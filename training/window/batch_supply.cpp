#include "training/window/batch_supply.h"

#include <algorithm>
#include <utility>

namespace shahmat {

const BatchSupply::Parts& BatchSupply::take(size_t certain) {
  const auto prepare = [&window = window_, options = options_](uint64_t seed, Parts parts) {
    Random random(seed);
    for (size_t i = 0; i < options.first; ++i) random();
    parts.resize(options.parts, TrainingBatch(*options.encoder));
    for (size_t i = 0; i < options.parts; ++i)
      window.sample(Training, (options.size + i) / options.parts, options.augment, random,
                    parts[i]);
    return parts;
  };
  while (ahead_.size() < std::clamp<size_t>(certain, 1, options_.threads + 1)) {
    // The last batch's memory is used again.
    ahead_.push_back(std::async(options_.threads > 0 ? std::launch::async : std::launch::deferred,
                                prepare, prepared_(), std::exchange(current_, {})));
  }
  current_ = ahead_.front().get();
  ahead_.pop_front();
  taken_();
  return current_;
}

bool BatchSupply::halve_parts() {
  if (options_.size < 4 * options_.parts) return false;
  ahead_.clear();
  prepared_ = taken_;
  options_.parts *= 2;
  return true;
}

}  // namespace shahmat
