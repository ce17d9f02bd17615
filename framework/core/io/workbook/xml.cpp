#include "workbook/xml.hpp"

#include "tables/collector.hpp"

namespace leaklab::tables {
namespace {

namespace rapidxml = boost::property_tree::detail::rapidxml;

constexpr std::size_t nowhere = std::string::npos;

bool has_name(std::string_view whole, std::string_view name) {
  return whole.ends_with(name) &&
         (whole.size() == name.size() || whole[whole.size() - name.size() - 1] == ':');
}

XmlNode first_named(const XmlNode::Raw* node, std::string_view name) {
  while (node != nullptr && !has_name({node->name(), node->name_size()}, name)) {
    node = node->next_sibling();
  }
  return XmlNode(node);
}

}  // namespace

std::string_view XmlNode::text() const {
  if (raw_ == nullptr) return {};
  const Raw* inner = raw_->first_node();
  const Raw* holder = inner != nullptr && inner->type() == rapidxml::node_cdata ? inner : raw_;
  return {holder->value(), holder->value_size()};
}

std::string_view XmlNode::attribute(std::string_view name) const {
  if (raw_ == nullptr) return {};
  for (auto* one = raw_->first_attribute(); one != nullptr; one = one->next_attribute()) {
    if (has_name({one->name(), one->name_size()}, name)) return {one->value(), one->value_size()};
  }
  return {};
}

XmlNode XmlNode::child(std::string_view name) const {
  return first_named(raw_ == nullptr ? nullptr : raw_->first_node(), name);
}

XmlNode XmlNode::next(std::string_view name) const {
  return first_named(raw_ == nullptr ? nullptr : raw_->next_sibling(), name);
}

XmlElements::XmlElements(Zip& zip, const std::string& file, std::string_view name)
    : zip_(&zip),
      name_(name),
      exists_(zip.open(file)),
      most_bytes_(table_memory() / 32),
      document_(std::make_unique<rapidxml::xml_document<char>>()) {}

// Reads on as far as it takes.
std::size_t XmlElements::find(std::string_view piece, std::size_t from) {
  while (true) {
    const std::size_t found = text_.find(piece, from);
    if (found != nowhere) return found;
    from = std::max(from, text_.size() - std::min(text_.size(), piece.size()));
    if (text_.size() > most_bytes_) zip_->refuse();
    if (!zip_->read(text_)) return nowhere;
  }
}

// Just after it. A > may stand in an attribute's value, and anything in a comment.
std::size_t XmlElements::tag_end(std::size_t start) {
  const auto after = [&](std::string_view piece, std::size_t from) {
    const std::size_t found = find(piece, from);
    if (found == nowhere) zip_->refuse();
    return found + piece.size();
  };
  std::size_t end = after(">", start);
  if (text_[start + 1] == '!') return after(text_[start + 2] == '-' ? "-->" : "]]>", start);
  for (std::size_t at = start; at < end; ++at) {
    if (text_[at] != '"' && text_[at] != '\'') continue;
    at = after(text_[at] == '"' ? "\"" : "'", at + 1) - 1;
    if (at >= end) end = after(">", at);
  }
  return end;
}

XmlNode XmlElements::parse(std::size_t start) try {
  element_.assign(text_, start, done_ - start);
  document_->clear();
  document_->parse<rapidxml::parse_validate_closing_tags>(element_.data());
  if (document_->first_node() == nullptr) zip_->refuse();
  return XmlNode(document_->first_node());
} catch (const rapidxml::parse_error&) {
  zip_->refuse();
}

XmlNode XmlElements::next() {
  constexpr int deepest = 100;  // the parser is recursive
  std::size_t start = nowhere;
  int start_depth = 0;
  while (true) {
    if (start == nowhere && done_ > text_.size() / 2) text_.erase(0, std::exchange(done_, 0));
    const std::size_t open = find("<", done_);
    if (open == nowhere && depth_ == 0) return XmlNode();
    if (open == nowhere || depth_ < 0 || depth_ > deepest) zip_->refuse();
    done_ = tag_end(open);
    const std::string_view tag = std::string_view(text_).substr(open + 1, done_ - open - 2);
    if (tag.starts_with('?') || tag.starts_with('!')) continue;
    if (tag.starts_with('/')) {
      --depth_;
    } else {
      if (start == nowhere && has_name(tag.substr(0, tag.find_first_of(" \t\r\n/")), name_)) {
        start = open;
        start_depth = depth_;
      }
      if (!tag.ends_with('/')) ++depth_;
    }
    if (start != nowhere && depth_ == start_depth) return parse(start);
  }
}

}  // namespace leaklab::tables
