#include <idem/params.hpp>

#include "support/support.hpp"

namespace idem::test {
namespace {

using testing::HasSubstr;

struct Lists : testing::Test {
  ScratchFolder folder;

  CgOptions<> options(const std::string& name, const std::string& text) const {
    return params::cg_options(params::read_list(folder.write(name, text)));
  }
  std::string complaint(const std::string& name, const std::string& text) const {
    return message_of([&] { options(name, text); });
  }
};

TEST_F(Lists, TypedEntriesFillTheOptions) {
  Teuchos::ParameterList list;
  list.set("Convergence Tolerance", 0.1 + 0.2)
      .set("Absolute Tolerance", 1)
      .set("Maximum Iterations", 7)
      .set("Residual Norm", 1);
  const auto filled = params::cg_options(list);
  EXPECT_EQ(filled.tolerance, 0.1 + 0.2);
  EXPECT_EQ(filled.absolute_tolerance, 1);
  EXPECT_EQ(filled.max_iterations, 7);
  EXPECT_EQ(filled.norm, Norm::one);
}

TEST_F(Lists, TheValidListHoldsTheDefaults) {
  EXPECT_EQ(params::valid_cg_parameters().get<double>("Convergence Tolerance"), 1e-8);
  EXPECT_EQ(params::cg_options<float>(params::valid_cg_parameters<float>()).tolerance, CgOptions<float>{}.tolerance);
}

TEST_F(Lists, YamlFlatOrWrapped) {
  for (const char* text : {"\xEF\xBB\xBF# \xC3\xA9\r\nMaximum Iterations: 1e3",
                           "%YAML 1.1\n---\nANONYMOUS:\n  maximum_iterations: '1000'\n...\n"}) {
    EXPECT_EQ(options("a.yaml", text).max_iterations, 1000);
  }
  EXPECT_EQ(options("a.yml", "").tolerance, 1e-8);
}

TEST_F(Lists, Xml) {
  const std::string head = "<?xml version=\"1.0\"?>\n<ParameterList name=\"cg\">\n<!-- <Parameter -->\n";
  const auto with = [&](const std::string& name) {
    return head + "<Parameter name=\"" + name + R"(" type="int" value="1e3"/></ParameterList>)";
  };
  EXPECT_EQ(options("a.xml", with("Maximum Iterations")).max_iterations, 1000);
  EXPECT_THAT(complaint("a.xml", with("Max Iterations")), HasSubstr("a.xml:4: unknown parameter"));
  EXPECT_THAT(complaint("a.xml", head + "<Parameter"), HasSubstr("a.xml: XML parse error at line 4"));
}

TEST_F(Lists, FaultsNameTheirLine) {
  EXPECT_THAT(complaint("a.yaml", "\nConvergance Tolerance: 1\n"),
              HasSubstr("a.yaml:2: unknown parameter 'Convergance Tolerance'; did you mean 'Convergence Tolerance'?"));
  EXPECT_THAT(complaint("a.yaml", "Maximum Iterations: 2.5"),
              HasSubstr("a.yaml:1: 'Maximum Iterations' must be an integer"));
  EXPECT_THAT(complaint("a.yaml", "Residual Norm: 1\nresidual norm: 2"),
              HasSubstr("a.yaml:2: 'Residual Norm' is given twice"));
  EXPECT_THAT(complaint("a.yaml", "Residual Norm:\n"), HasSubstr("has no value"));
  EXPECT_THAT(complaint("a.yaml", "a: 1\n b: [\n"), HasSubstr("a.yaml:2:"));
}

}  // namespace
}  // namespace idem::test
