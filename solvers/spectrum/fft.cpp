#include "spectrum/fft.hpp"

#include <idem/detail/error.hpp>

#include "core/workers.hpp"

#include <fftw3.h>
#ifdef KOKKOS_ENABLE_CUDA
#include <cufft.h>
#endif

#include <bit>
#include <map>
#include <mutex>

namespace idem::detail::spectrum {

bool is_smooth(std::int64_t length) {
  for (const int prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

double fft_cost(std::int64_t length, bool on_host) {
  // cuFFT makes one pass over a line that fits a multiprocessor, two over a longer power of two, and otherwise three.
  const int passes = std::has_single_bit(static_cast<std::uint64_t>(length)) ? 2 : 3;
  return static_cast<double>(length) * (0.5 + (on_host || length <= 25600 ? 1 : passes));
}

int fft_workspace_factor(std::int64_t length, bool on_host) { return on_host || is_smooth(length) ? 1 : 8; }

// An odd number of cache lines apart, lines keep one alignment and do not compete for the same cache sets.
std::int64_t fft_pitch(std::int64_t length, bool on_host) { return on_host ? (divide_up(length, 8) | 1) * 8 : length; }

namespace {

/// FFTW's planner is one for the whole process.
std::mutex planner;

template <class Scalar>
struct Fftw;

#define IDEM_NAME_FFTW(Scalar, prefix)                                     \
  template <>                                                              \
  struct Fftw<Scalar> {                                                    \
    using Plan = prefix##plan;                                             \
    using Number = prefix##complex;                                        \
    static constexpr auto allocate = prefix##alloc_complex;                \
    static constexpr auto release = prefix##free;                          \
    static constexpr auto plan = prefix##plan_dft_1d;                      \
    static constexpr auto execute = prefix##execute_dft;                   \
    static constexpr auto destroy = prefix##destroy_plan;                  \
    static constexpr auto save_wisdom = prefix##export_wisdom_to_string;   \
    static constexpr auto forget_wisdom = prefix##forget_wisdom;           \
    static constexpr auto load_wisdom = prefix##import_wisdom_from_string; \
  };
IDEM_NAME_FFTW(float, fftwf_)
IDEM_NAME_FFTW(double, fftw_)
#undef IDEM_NAME_FFTW

template <class Scalar, class Exec>
class Backend {
  using Api = Fftw<Scalar>;

 public:
  Backend(const Exec& exec, std::int64_t length, const std::vector<std::int64_t>& /*batches*/)
      : exec_(exec), workers_(exec, "idem::PatternSpectrum::fft", 0), pitch_(fft_pitch(length, true)) {
    // A measured plan differs from run to run, and so would one drawn from what the caller's own plans have taught
    // FFTW.
    const std::scoped_lock lock(planner);
    const std::unique_ptr<typename Api::Number[], decltype(Api::release)> line(Api::allocate(length), Api::release);
    const std::unique_ptr<char, decltype(&std::free)> wisdom(Api::save_wisdom(), std::free);
    if (!line || !wisdom) throw std::bad_alloc();
    Api::forget_wisdom();
    plan_ = Api::plan(static_cast<int>(length), line.get(), line.get(), FFTW_FORWARD, FFTW_ESTIMATE);
    Api::forget_wisdom();
    Api::load_wisdom(wisdom.get());
    if (plan_ == nullptr) throw std::runtime_error(concatenate("idem: FFTW has no plan for the length ", length));
  }
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend() {
    const std::scoped_lock lock(planner);
    Api::destroy(plan_);
  }

  std::int64_t workspace_bytes() const { return 0; }

  void transform(Complex<Scalar>* lines, std::int64_t count, void* /*workspace*/) const {
    const std::int64_t each = divide_up(std::int64_t{4096}, pitch_);
    workers_.for_each_task("idem::PatternSpectrum::fft", exec_, divide_up(count, each), [&](const Worker& worker) {
      for (std::int64_t k = worker.index * each; k < min(count, (worker.index + 1) * each); ++k) {
        auto* const line = reinterpret_cast<typename Api::Number*>(lines + k * pitch_);
        Api::execute(plan_, line, line);
      }
    });
  }

 private:
  Exec exec_;
  Workers<Exec> workers_;
  std::int64_t pitch_;
  typename Api::Plan plan_;
};

#ifdef KOKKOS_ENABLE_CUDA
void check(cufftResult result) {
  if (result != CUFFT_SUCCESS) throw std::runtime_error(concatenate("idem: cuFFT failed with status ", int{result}));
}

struct CufftPlan {
  cufftHandle handle;

  CufftPlan() { check(cufftCreate(&handle)); }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() { cufftDestroy(handle); }
};

template <class Scalar>
class Backend<Scalar, Kokkos::Cuda> {
 public:
  Backend(const Kokkos::Cuda& exec, long long length, const std::vector<std::int64_t>& batches) : exec_(exec) {
    cudaSetDevice(exec.cuda_device());
    for (const std::int64_t batch : batches) {
      if (plans_.contains(batch)) continue;
      const cufftHandle plan = plans_[batch].handle;
      std::size_t bytes = 0;
      check(cufftSetAutoAllocation(plan, 0));
      check(cufftMakePlanMany64(plan, 1, &length, nullptr, 1, length, nullptr, 1, length,
                                sizeof(Scalar) == 4 ? CUFFT_C2C : CUFFT_Z2Z, batch, &bytes));
      check(cufftSetStream(plan, exec.cuda_stream()));
      workspace_bytes_ = max<std::int64_t>(workspace_bytes_, bytes);
    }
  }

  std::int64_t workspace_bytes() const { return workspace_bytes_; }

  void transform(Complex<Scalar>* lines, std::int64_t count, void* workspace) const {
    const cufftHandle plan = plans_.lower_bound(count)->second.handle;
    cudaSetDevice(exec_.cuda_device());
    check(cufftSetWorkArea(plan, workspace));
    if constexpr (sizeof(Scalar) == 4) {
      check(cufftExecC2C(plan, reinterpret_cast<float2*>(lines), reinterpret_cast<float2*>(lines), CUFFT_FORWARD));
    } else {
      check(cufftExecZ2Z(plan, reinterpret_cast<double2*>(lines), reinterpret_cast<double2*>(lines), CUFFT_FORWARD));
    }
  }

 private:
  Kokkos::Cuda exec_;
  std::map<std::int64_t, CufftPlan> plans_;
  std::int64_t workspace_bytes_ = 0;
};
#endif

}  // namespace

template <class Scalar, class Exec>
struct Fft<Scalar, Exec>::Library : Backend<Scalar, Exec> {
  using Backend<Scalar, Exec>::Backend;
};

template <class Scalar, class Exec>
Fft<Scalar, Exec>::Fft(const Exec& exec, std::int64_t length, const std::vector<std::int64_t>& batches)
    : library_(std::make_unique<Library>(exec, length, batches)) {}

template <class Scalar, class Exec>
Fft<Scalar, Exec>::~Fft() = default;

template <class Scalar, class Exec>
std::int64_t Fft<Scalar, Exec>::workspace_bytes() const {
  return library_->workspace_bytes();
}

template <class Scalar, class Exec>
void Fft<Scalar, Exec>::transform(Complex<Scalar>* lines, std::int64_t count, void* workspace) const {
  library_->transform(lines, count, workspace);
}

IDEM_INSTANTIATE(class Fft)

}  // namespace idem::detail::spectrum
