// What the C functions share: the context, and the way exceptions become statuses.
#pragma once

#include <idem/idem.h>
#include <idem/detail/compat.hpp>
#include <idem/detail/error.hpp>
#include <idem/ranks.hpp>

#include <array>
#include <functional>
#include <typeindex>
#include <variant>

namespace idem::c {

using detail::require;
using Host = Kokkos::DefaultHostExecutionSpace;
using Device = Kokkos::DefaultExecutionSpace;
using Place = std::conditional_t<std::is_same_v<Host, Device>, std::variant<Host>, std::variant<Host, Device>>;

/// Its solvers share it, so handles may be destroyed in any order.
class Context {
 public:
  using Shape = std::array<std::int64_t, 4>;

  Place place;
  Ranks ranks;
  std::string error;

  explicit Context(const Place& chosen) : place(chosen) {}

  /// Returns the status that `work` returns, or else the one for what it throws.
  int guard(const std::function<int()>& work) noexcept;

  template <class Solver>
  bool has(const Shape& shape) const {
    return kept_ != nullptr && kept_type_ == typeid(Solver) && kept_shape_ == shape;
  }

  /// The last solver if it has this type and shape, and otherwise `make()`.
  template <class Solver, class Make>
  Solver& keep(const Shape& shape, const Make& make) {
    if (!has<Solver>(shape)) {
      forget();
      kept_ = std::make_shared<Solver>(make());
      kept_type_ = typeid(Solver);
      kept_shape_ = shape;
    }
    return *static_cast<Solver*>(kept_.get());
  }
  void forget() { kept_.reset(); }

 private:
  std::shared_ptr<void> kept_;
  std::type_index kept_type_ = typeid(void);
  Shape kept_shape_{};
};

template <class T, class Exec>
using Vector = Kokkos::View<T*, typename Exec::memory_space>;
template <class T, class Exec>
using Matrix = Kokkos::View<T**, Kokkos::LayoutLeft, typename Exec::memory_space>;

/// Throws unless `pointer` is there or has no entries to point to.
template <class T>
T* given(const char* name, T* pointer, std::int64_t entries = 1) {
  require(pointer != nullptr || entries == 0, "idem: ", name, " is null");
  return pointer;
}

}  // namespace idem::c

struct idem_context {  // NOLINT(readability-identifier-naming): the C name
  std::shared_ptr<idem::c::Context> state;
};

namespace idem::c {

/// Runs `work(context, exec)` under the guard.
template <class Work>
int run_in(idem_context* handle, const Work& work) noexcept {
  if (handle == nullptr) return IDEM_INVALID_ARGUMENT;
  Context& context = *handle->state;
  const auto visit = [&] { return std::visit([&](const auto& exec) { return work(context, exec); }, context.place); };
  return context.guard(std::cref(visit));
}

}  // namespace idem::c
