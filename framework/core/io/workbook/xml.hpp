// The elements of one name in a zipped XML file, such as the rows of a sheet. Each is cut out and
// parsed by itself with RapidXml, which would need ten times the file's size for the whole.
#pragma once

#include <boost/property_tree/detail/rapidxml.hpp>

#include <string>
#include <string_view>

#include "workbook/zip.hpp"

namespace leaklab::tables {

// Names are taken without their prefix. What is absent is empty, as is all within it.
class XmlNode {
 public:
  using Raw = boost::property_tree::detail::rapidxml::xml_node<char>;

  explicit XmlNode(const Raw* raw = nullptr) : raw_(raw) {}
  explicit operator bool() const { return raw_ != nullptr; }

  std::string_view text() const;
  std::string_view attribute(std::string_view name) const;
  XmlNode child(std::string_view name) const;
  XmlNode next(std::string_view name) const;

 private:
  const Raw* raw_;
};

class XmlElements {
 public:
  // There are none if the archive lacks the file. It may be used for nothing else meanwhile.
  XmlElements(Zip& zip, const std::string& file, std::string_view name);

  bool file_exists() const { return exists_; }

  // Valid until the next call. Throws BadInput.
  XmlNode next();

 private:
  std::size_t find(std::string_view piece, std::size_t from);
  std::size_t tag_end(std::size_t start);
  XmlNode parse(std::size_t start);

  Zip* zip_;
  std::string_view name_;
  bool exists_;
  std::size_t most_bytes_;
  std::string text_;
  std::size_t done_ = 0;  // in `text_`
  int depth_ = 0;
  std::string element_;
  std::unique_ptr<boost::property_tree::detail::rapidxml::xml_document<char>> document_;
};

}  // namespace leaklab::tables
