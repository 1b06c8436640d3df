#include "cg/recurrence.hpp"

#include <idem/detail/exponent.hpp>

namespace idem::detail {

template <class Scalar, class Exec>
Recurrence<Scalar, Exec>::Recurrence(const Exec& exec, const Kernels& a, const Kernels* m)
    : exec_(exec), a_(&a), m_(m), workspace_(exec, Tiling::most_tiles) {
  const auto vector = [&](const std::string& name) {
    return allocate<Array<Scalar, Exec>>(exec, "idem::ConjugateGradient::" + name, a.size());
  };
  r_ = vector("r");
  make_room(exec);
  q_ = vector("q");
  e_ = vector("e");
  if (m != nullptr && m->scaling() == nullptr && m->own_result().as_float == nullptr &&
      m->own_result().as_double == nullptr)
    z_ = vector("z");
  // A preconditioner that does not share the operator's mask may look at inactive entries.
  Kokkos::deep_copy(exec, r_, Scalar{0});
  scalars_ = allocate<decltype(scalars_)>(exec, "idem::ConjugateGradient::scalars", 1);
  Kokkos::deep_copy(exec, scalars_, Kokkos::View<CgScalars*, Kokkos::HostSpace>(&host_scalars_, 1));
}

template <class Scalar, class Exec>
void Recurrence<Scalar, Exec>::make_room(const Exec& exec) {
  const Run all{0, 0, a_->size()};
  p_.make_room(exec, "idem::ConjugateGradient::p",
               a_->halo() != nullptr ? a_->halo()->numbering() : Numbering{all, all});
}

template <class Scalar, class Exec>
Halt Recurrence<Scalar, Exec>::run(const RecurrenceGoal& goal, const std::function<void(double)>& observe) {
  if (m_ == nullptr) return run_with<Preconditioning::none>(goal, observe);
  if (m_->scaling() != nullptr) return run_with<Preconditioning::diagonal>(goal, observe);
  if constexpr (std::is_same_v<Scalar, double>) {
    if (m_->own_result().as_float != nullptr) return run_with<Preconditioning::own_float>(goal, observe);
    if (m_->own_result().as_double != nullptr) return run_with<Preconditioning::own_double>(goal, observe);
  }
  return run_with<Preconditioning::flexible>(goal, observe);
}

template <class Scalar, class Exec>
template <Preconditioning Kind>
CgVectors<Scalar> Recurrence<Scalar, Exec>::vectors() const {
  return {r_.data(),
          p_.data(),
          q_.data(),
          e_.data(),
          Kind == Preconditioning::diagonal ? m_->scaling() : z_.data(),
          is_separate(Kind) ? m_->own_result() : OwnResult{},
          scalars_.data()};
}

template <class Scalar, class Exec>
template <Preconditioning Kind>
Halt Recurrence<Scalar, Exec>::run_with(const RecurrenceGoal& goal, const std::function<void(double)>& observe) {
  scale_ = normalising_scale(goal.initial_norm);
  sweep("idem::ConjugateGradient::start", exec_, a_->domain(),
        StartStep<Scalar, Kind>{vectors<Kind>(), scale_, scale_ * goal.target_norm, goal.iteration_limit},
        workspace_.partial_sums());
  std::int64_t done = 0;
  double norm = goal.initial_norm;
  while (true) {
    const int count = iterations_to_queue(goal, done, norm);
    for (int k = 0; k < count; ++k) {
      done + k == 0 ? queue_iteration<Kind, true>(goal.norm) : queue_iteration<Kind, false>(goal.norm);
    }
    const CgScalars& scalars = look();
    while (done < scalars.iterations) {
      norm = scalars.norms[++done % most_iterations_per_look] / scale_;
      observe(norm);
    }
    if (scalars.halt != running) return static_cast<Halt>(scalars.halt);
  }
}

template <class Scalar, class Exec>
template <Preconditioning Kind, bool First>
void Recurrence<Scalar, Exec>::queue_iteration(Norm norm) const {
  const CgVectors<Scalar> v = vectors<Kind>();
  const Gate gate{&v.scalars->halt};
  const PartialSums partials = workspace_.partial_sums();
  if constexpr (is_separate(Kind)) {
    // There is no q yet in the first iteration, nor any use for q·z.
    m_->precondition(exec_, a_->domain(), v.r, First ? v.r : v.q, z_.data(), {gate, partials, v.scalars->rz_qz});
  }
  sweep("idem::ConjugateGradient::direction", exec_, a_->domain(), DirectionStep<Scalar, Kind, First>{v});
  a_->apply_and_dot(exec_, v.p, v.q, {gate, partials, &v.scalars->pq});
  sweep("idem::ConjugateGradient::update", exec_, a_->domain(), ResidualUpdateStep<Scalar, Kind>{v, norm}, partials);
}

/// Queues most of what the rate so far predicts: a look idles the device, and so does an iteration too many.
template <class Scalar, class Exec>
int Recurrence<Scalar, Exec>::iterations_to_queue(const RecurrenceGoal& goal, std::int64_t done, double norm) const {
  double count = 4;
  if (goal.check_interval > 0) {
    count = goal.check_interval;
  } else if (runs_on_host<Exec> || a_->domain().partition != nullptr || !a_->obeys_gate() ||
             (m_ != nullptr && !m_->obeys_gate())) {
    count = 1;
  } else if (done > 0) {
    const auto so_far = static_cast<double>(done);
    const double predicted = so_far * std::log(goal.target_norm / norm) / std::log(norm / goal.initial_norm);
    count = predicted > 0 ? min(std::ceil(0.8 * predicted), 4 * so_far) : so_far;
  }
  return static_cast<int>(min<double>(
      count, static_cast<double>(min<std::int64_t>(goal.iteration_limit - done, most_iterations_per_look))));
}

template <class Scalar, class Exec>
const CgScalars& Recurrence<Scalar, Exec>::look() {
  if constexpr (!runs_on_host<Exec>) {
    Kokkos::deep_copy(exec_, Kokkos::View<CgScalars*, Kokkos::HostSpace>(&host_scalars_, 1), scalars_);
  }
  fence(exec_, "idem::ConjugateGradient::look");
  return runs_on_host<Exec> ? *scalars_.data() : host_scalars_;
}

template <class Scalar, class Exec>
Scalar* Recurrence<Scalar, Exec>::corrected(Strided<const Scalar> x) const {
  const CgVectors<Scalar> v = vectors<Preconditioning::none>();
  const double unscale = 1 / scale_;
  const double alpha = (runs_on_host<Exec> ? *scalars_.data() : host_scalars_).alpha;
  sweep_elements(
      "idem::ConjugateGradient::correct", exec_, a_->domain(), KOKKOS_LAMBDA(std::int64_t i) {
        // After a breakdown α is zero and p may hold anything.
        const double e = alpha == 0 ? v.e[i] : add_product(v.e[i], alpha, v.p[i]);
        v.p[i] = static_cast<Scalar>(add_product(x[i], unscale, e));
      });
  return v.p;
}

template <class Scalar, class Exec>
Scalar* Recurrence<Scalar, Exec>::packed(Strided<const Scalar> x) const {
  copy_elements("idem::ConjugateGradient::pack", exec_, a_->domain(), x, p_.data());
  return p_.data();
}

IDEM_INSTANTIATE(class Recurrence)

}  // namespace idem::detail
