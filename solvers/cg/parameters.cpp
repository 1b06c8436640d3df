#include "cg/parameters.hpp"

#include <idem/params.hpp>

namespace idem::params {

template <class Scalar>
CgOptions<Scalar> cg_options(const Teuchos::ParameterList& list) {
  CgOptions<Scalar> options;
  Schema schema;
  params::bind(schema, options);
  schema.fill(list);
  return options;
}

template <class Scalar>
Teuchos::ParameterList valid_cg_parameters() {
  CgOptions<Scalar> options;
  Schema schema;
  params::bind(schema, options);
  return schema.defaults();
}

template CgOptions<float> cg_options(const Teuchos::ParameterList&);
template CgOptions<double> cg_options(const Teuchos::ParameterList&);
template Teuchos::ParameterList valid_cg_parameters<float>();
template Teuchos::ParameterList valid_cg_parameters<double>();

}  // namespace idem::params
