#include "ranks/halo.hpp"

#include <idem/detail/error.hpp>

#include <algorithm>

namespace idem::detail {
namespace {

std::vector<std::int64_t> sorted_once(std::vector<std::int64_t> values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

std::vector<Run> ghost_runs(const Numbering& near, const std::vector<std::int64_t>& far) {
  require(near.first_far() + std::ssize(far) <= INT32_MAX, "idem: a rank's rows and ghosts exceed 2^31");
  const std::int64_t below = near.own.local - near.window.local;
  std::vector<Run> runs{
      {near.window.global, near.window.local, below},
      {near.own.global + near.own.count, near.own.local + near.own.count, near.window.count - below - near.own.count}};
  for (std::int64_t k = 0; k < std::ssize(far); ++k) {
    if (k == 0 || far[k] != far[k - 1] + 1) runs.push_back({far[k], near.first_far() + k, 0});
    ++runs.back().count;
  }
  return runs;
}

}  // namespace

template <class Exec>
Halo<Exec>::Halo(const Exec& exec, const std::shared_ptr<Mailbox<Exec>>& mailbox, const Numbering& near,
                 std::vector<std::int64_t> far)
    : far_(sorted_once(std::move(far))),
      far_on_device_(copy_of(exec, "idem::Halo::far", far_)),
      numbering_{near.own, near.window, near.extra, far_on_device_.data(), static_cast<int>(far_.size())},
      route_(exec, mailbox, {near.own, near.extra}, ghost_runs(near, far_)) {}

IDEM_INSTANTIATE_ON_SPACES(class Halo)

}  // namespace idem::detail
