// How sections end and come together, on one rank or several.
#include "gram/assembly.hpp"

#include "ranks/relay.hpp"
#include "reduce/sweep.hpp"

namespace idem::detail {

inline constexpr const char* sections_label = "idem::GramAssembler::sections";

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::open_totals() {
  if (!std::exchange(has_totals_, true)) fill(sections_label, exec_, totals_.data(), lane_size(), {});
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::close_section() {
  if (rows_ == 0) return;
  open_totals();
  for_each_index(sections_label, exec_, lane_size(),
                 gram::AddSection{bundled_lanes(heads_.data()), totals_.data(), wanted_});
}

template <class Scalar, class Exec>
gram::Lanes GramAssembly<Scalar, Exec>::rounded_totals() {
  for_each_index(sections_label, exec_, lane_size(), gram::RoundTotals{totals_.data(), tails_.data()});
  return {nullptr, tails_.data(), lane_size(), 1};
}

template <class Scalar, class Exec>
std::array<std::span<std::uint32_t>, 3> GramAssembly<Scalar, Exec>::open_section() const {
  const auto words_of = [](const auto& array) {
    return std::span(reinterpret_cast<std::uint32_t*>(array.data()), array.size() * sizeof(*array.data()) / 4);
  };
  return {words_of(tails_), words_of(heads_), words_of(held_values_)};
}

template <class Scalar, class Exec>
std::int64_t GramAssembly<Scalar, Exec>::open_section_words() const {
  std::int64_t words = 0;
  for (const auto& part : open_section()) words += std::ssize(part);
  return words;
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::swap_open_section(bool sends, bool receives) {
  auto* const out = static_cast<std::uint32_t*>(mailbox_.data());
  std::uint32_t* const in = out + open_section_words();
  std::int64_t place = 0;
  for (const auto& part : open_section()) {
    if (sends) copy_elements(sections_label, exec_, std::ssize(part), part.data(), out + place);
    place += std::ssize(part);
  }
  fence(exec_, sections_label);
  pass_along(ranks(), sends ? out : nullptr, receives ? in : nullptr, 4 * place);
  place = 0;
  for (const auto& part : open_section()) {
    if (receives) copy_elements(sections_label, exec_, std::ssize(part), in + place, part.data());
    place += std::ssize(part);
  }
}

/// A failure must not break the relay, so it is thrown afterwards.
template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::add_own_rows(std::int64_t rows, const AddRows& add_rows) {
  const std::vector<std::int64_t> starts = starts_of(ranks(), rows);
  const Range own{starts[ranks().rank()], starts[ranks().rank() + 1]};
  std::exception_ptr failure;
  const auto feed = [&](Range part, bool ends_section) {
    if (part.size() == 0 || failure) return;
    rows_ = part.first % plan_.section_rows();
    const std::int64_t before = taken_rows_;
    try {
      add_rows(part.first - own.first, part.last - own.first);
      require(taken_rows_ - before == part.size(), "idem::GramAssembler: ", taken_rows_ - before,
              " rows were added where ", part.size(), " were asked for");
      if (!ends_section || ranks().size() == 1) return;
      add_held_rows();
      close_section();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const Relay relay(own, starts.back(), plan_.section_rows());
  feed({relay.body().first, own.last}, relay.tail().size() == 0);
  relay.finish([&](bool sends, bool receives) { swap_open_section(sends, receives); },
               [&] { feed(relay.head(), !relay.passes_through()); });
  if (failure) std::rethrow_exception(failure);
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::join_ranks() {
  const bool any_weights = on_any(ranks(), taken_rows_ > 0 && has_weights_);
  require(taken_rows_ == 0 || has_weights_ == any_weights, "idem::GramAssembler: only some ranks give weights");
  has_weights_ = any_weights;
  rows_ = 0;
  open_totals();
  std::vector<OrderFreeAccumulator<double>> totals(lane_size());
  copy_to_host(exec_, totals.data(), totals_.data(), totals.size());
  add_across(ranks(), totals);
  copy_to_device(exec_, totals_.data(), totals.data(), totals.size());
}

#define IDEM_INSTANTIATE_SECTIONS_OF(Scalar, Exec)                                      \
  template void GramAssembly<Scalar, Exec>::close_section();                            \
  template gram::Lanes GramAssembly<Scalar, Exec>::rounded_totals();                    \
  template std::int64_t GramAssembly<Scalar, Exec>::open_section_words() const;         \
  template void GramAssembly<Scalar, Exec>::add_own_rows(std::int64_t, const AddRows&); \
  template void GramAssembly<Scalar, Exec>::join_ranks();
#define IDEM_INSTANTIATE_SECTIONS(Exec, ...) \
  IDEM_INSTANTIATE_SECTIONS_OF(float, Exec) IDEM_INSTANTIATE_SECTIONS_OF(double, Exec)
IDEM_FOR_EACH_SPACE(IDEM_INSTANTIATE_SECTIONS, )

}  // namespace idem::detail
