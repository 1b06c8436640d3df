// What idem-spectrum is asked to do, and what it answers.
#pragma once

#include <idem/io.hpp>
#include <idem/spectrum_result.hpp>

#include "common/report.hpp"
#include "params/schema.hpp"

namespace idem::app {

struct SpectrumSettings {
  std::filesystem::path matrix, spectrum, picture;
  io::Precision precision = io::Precision::float64;
  SpectrumOptions options{.picture_side = 1025};
};

void bind(params::Schema& schema, SpectrumSettings& settings);

/// Reads the pattern, once it is clear that the outputs can be written.
io::SparseMatrix load(const SpectrumSettings& settings);

Report report_on(const SpectrumSettings& settings, const io::SparseMatrix& pattern, const SpectrumSummary& summary);

}  // namespace idem::app
