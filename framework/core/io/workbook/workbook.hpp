// What the sheets of an .xlsx file share, by which their cells become texts (ECMA-376, part 1).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workbook/xml.hpp"

namespace leaklab::tables {

class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string file;  // in the archive
  };

  // What a number format makes of a number.
  enum class Shows : std::uint8_t { number, moment, duration };

  Workbook(host::Descriptor file, const std::string& label);

  Zip& zip() { return zip_; }
  const std::vector<Sheet>& sheets() const { return sheets_; }

  // A number has all its digits and the `decimal` mark, a date is as in ISO 8601, a duration is in
  // seconds, and a formula is the value that was saved with it.
  std::string text_of(XmlNode cell, char decimal) const;

 private:
  void read_styles(const std::string& file);
  void read_strings(const std::string& file, const std::string& label);
  std::string moment_text(double serial) const;

  Zip zip_;
  std::vector<Sheet> sheets_;
  std::vector<std::string> strings_;
  std::vector<Shows> styles_;
  bool from_1904_ = false;
};

}  // namespace leaklab::tables
