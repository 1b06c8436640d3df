// A CPU's traversal. A task takes a patch of cells of one lane. H·X exists one group of one panel at a time.
#pragma once

#include "core/workers.hpp"
#include "gram/pass.hpp"

namespace idem::detail::gram {

/// The cells between two ranges of groups, which are equal on the diagonal.
struct Patch {
  int first_right, end_right, first_left, end_left;
};

/// Covers the plan's cells with patches that fit a cache and, with `starts` lanes at work, occupy `threads`.
std::vector<Patch> cut_into_patches(const Plan& plan, int starts, int threads);

std::size_t host_scratch_bytes(const Plan& plan);

template <class Scalar>
void run_host_task(const Plan& plan, const Pass<Scalar>& pass, const Patch& patch, int start, char* scratch);

}  // namespace idem::detail::gram
