#include "web/api/networks.h"

#include <algorithm>

#include "web/api/request.h"

namespace shahmat::web {

Networks::Networks(NetworkOpener open, const std::optional<std::string>& given,
                   std::optional<RunDirectory> run)
    : open_(std::move(open)), builtin_first_(given == kBuiltin), run_(std::move(run)) {
  if (given && !builtin_first_) given_ = open_(*given);
}

std::vector<Publication> Networks::published() const {
  return run_ ? run_->list_networks() : std::vector<Publication>();
}

std::vector<std::string> Networks::names() const {
  const std::vector<Publication> files = published();
  std::vector<std::string> names;
  if (given_) names.emplace_back(kGiven);
  if (!files.empty()) names.emplace_back(kNewest);
  names.emplace(builtin_first_ ? names.begin() : names.end(), kBuiltin);
  for (const Publication& file : files) names.push_back(file.path.filename());
  return names;
}

OpenNetwork Networks::find(const std::optional<std::string>& name) {
  const std::string wanted = name ? *name : names()[0];
  if (wanted == kGiven && given_) return {wanted, given_};
  if (wanted == kBuiltin) return load(wanted, wanted);
  for (const Publication& file : published()) {
    if (wanted != kNewest && wanted != file.path.filename().native()) continue;
    try {
      return load(file.path.filename(), file.path);
    } catch (const InputError&) {
      if (wanted != kNewest) throw;
    }
  }
  // A run thins out its networks, and a game against one of them should go on.
  const std::scoped_lock lock(mutex_);
  const auto kept = std::ranges::find(loaded_, wanted, &OpenNetwork::name);
  if (kept == loaded_.end()) throw NotFound("there is no network ", in_quotes(wanted));
  loaded_.splice(loaded_.begin(), loaded_, kept);
  return *kept;
}

OpenNetwork Networks::load(const std::string& name, const std::string& source) {
  constexpr size_t kMostLoaded = 4;
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(loaded_, name, &OpenNetwork::name);
  if (found == loaded_.end()) found = loaded_.insert(loaded_.end(), {name, open_(source)});
  loaded_.splice(loaded_.begin(), loaded_, found);
  if (loaded_.size() > kMostLoaded) loaded_.pop_back();
  return loaded_.front();
}

}  // namespace shahmat::web
