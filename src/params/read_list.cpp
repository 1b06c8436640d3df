#include <idem/params.hpp>

#include "io/text.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>
#include <Teuchos_StringInputSource.hpp>
#include <Teuchos_XMLObject.hpp>

#include <algorithm>
#include <utility>

namespace idem::params {
namespace {

using io::Path;
using Teuchos::ParameterList;

constexpr int deepest_sublist = 8;

std::string place(const Path& path, std::int64_t line) { return detail::concatenate(path.string(), ":", line); }

void check_new(const ParameterList& list, const std::string& name, const std::string& origin) {
  if (list.isParameter(name)) io::fail(origin, io::quoted(name), " is given twice");
}

void copy_yaml(const Path& path, const YAML::Node& map, ParameterList& list, int depth) {
  for (const auto& item : map) {
    const std::string origin = place(path, item.first.Mark().line + 1);
    const std::string name = item.first.Scalar();
    check_new(list, name, origin);
    if (item.second.IsScalar()) {
      list.set(name, item.second.Scalar(), origin);
    } else if (item.second.IsSequence() &&
               std::ranges::all_of(item.second, [](const YAML::Node& node) { return node.IsScalar(); })) {
      std::string joined;
      for (const YAML::Node& node : item.second) joined += (joined.empty() ? "" : ",") + node.Scalar();
      list.set(name, joined, origin);
    } else if (item.second.IsMap() && depth < deepest_sublist) {
      copy_yaml(path, item.second, list.sublist(name, false, origin), depth + 1);
    } else {
      io::fail(origin, io::quoted(name), item.second.IsNull() ? " has no value" : " must have one plain value");
    }
  }
}

/// At a stray comma yaml-cpp starts one empty document after another, until memory runs out.
class ProgressWatch final : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

 public:
  void OnDocumentStart(Mark mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray ',' or '?'");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

std::vector<YAML::Node> documents_in(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (ProgressWatch watch; parser.HandleNextDocument(watch);) {
  }
  return YAML::LoadAll(text);
}

ParameterList from_yaml(const Path& path, const std::string& text) {
  ParameterList list(path.string());
  try {
    for (const YAML::Node& document : documents_in(text)) {
      if (document.IsNull()) continue;
      if (!document.IsMap())
        io::fail(place(path, document.Mark().line + 1), "expected lines of the form 'Name: value'");
      copy_yaml(path, document, list, 0);
    }
  } catch (const YAML::Exception& error) {
    io::fail(place(path, error.mark.line + 1), error.msg);
  }
  return list;
}

/// Values are kept as text here too: Teuchos would read type="int" value="1e3" as 1 without a word.
class XmlCopier {
 public:
  XmlCopier(const Path& path, const std::string& text) : path_(path), text_(text) {}

  void copy(const Teuchos::XMLObject& parent, ParameterList& list) {
    for (int k = 0; k < parent.numChildren(); ++k) {
      const Teuchos::XMLObject& child = parent.getChild(k);
      const std::string origin = locate(child.getTag());
      if (child.getTag() == "Validators") continue;
      const bool is_list = child.getTag() == "ParameterList";
      if (!child.hasAttribute("name") || !(is_list || (child.getTag() == "Parameter" && child.hasAttribute("value")))) {
        io::fail(origin, R"(expected <Parameter name="..." type="..." value="..."/>)");
      }
      const std::string& name = child.getAttribute("name");
      check_new(list, name, origin);
      if (is_list) {
        copy(child, list.sublist(name, false, origin));
      } else {
        list.set(name, child.getAttribute("value"), origin);
      }
    }
  }

  /// The line of the next element with this tag. Teuchos keeps no positions, but keeps the order.
  std::string locate(const std::string& tag) {
    while ((position_ = text_.find('<', position_)) != std::string::npos) {
      if (text_.compare(++position_, tag.size(), tag) == 0) {
        return place(path_, 1 + std::count(text_.data(), text_.data() + position_, '\n'));
      }
      if (text_.compare(position_, 3, "!--") == 0) position_ = text_.find("-->", position_);
    }
    return path_.string();
  }

 private:
  const Path& path_;
  const std::string& text_;
  std::size_t position_ = 0;
};

ParameterList from_xml(const Path& path, const std::string& text) {
  Teuchos::XMLObject root;
  try {
    root = Teuchos::StringInputSource(text).getObject();
  } catch (const std::exception& error) {
    // Only the last line of a Teuchos message is about the input.
    std::string message = error.what();
    message.erase(message.find_last_not_of('\n') + 1);
    io::fail(path, message.substr(message.rfind('\n') + 1));
  }
  if (root.isEmpty() || root.getTag() != "ParameterList")
    io::fail(path, "the outermost element must be <ParameterList>");
  ParameterList list(path.string());
  XmlCopier copier(path, text);
  copier.locate(root.getTag());
  copier.copy(root, list);
  return list;
}

}  // namespace

ParameterList read_list(const Path& path) {
  const std::string extension = io::lowercase(path.extension().string());
  if (extension != ".xml" && extension != ".yaml" && extension != ".yml")
    io::fail(path, "a parameter list must be .yaml, .yml or .xml");
  ParameterList list = (extension == ".xml" ? from_xml : from_yaml)(path, io::read_text(path));
  if (list.numParams() == 1 && list.entry(list.begin()).isList()) return list.sublist(list.name(list.begin()));
  return list;
}

}  // namespace idem::params
