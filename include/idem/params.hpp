// Solver options from a Teuchos::ParameterList. An unknown name or a bad value throws std::invalid_argument.
#pragma once

#include <idem/cg_options.hpp>

#include <Teuchos_ParameterList.hpp>

#include <filesystem>

namespace idem::params {

/// Reads .yaml, .yml or .xml. YAML values stay strings until a parameter gives them a type. Each entry's doc string
/// is its file and line. A list that holds nothing but one sublist is that sublist.
Teuchos::ParameterList read_list(const std::filesystem::path& path);

template <class Scalar = double>
CgOptions<Scalar> cg_options(const Teuchos::ParameterList& list);

/// Every parameter with its default and help text.
template <class Scalar = double>
Teuchos::ParameterList valid_cg_parameters();

}  // namespace idem::params
