// The settings of a mechanism that adds noise to numbers.
#pragma once

#include <leaklab/handles.hpp>
#include <leaklab/parameters.hpp>

#include "exact/grid.hpp"

namespace leaklab::noise {

using BoundsByName = std::map<std::string, std::vector<double>>;

struct Request {
  Noise::Family family = Noise::Family::none;
  bool integer = false;
  std::optional<double> size;  // sigma, scale or half width; 1 if there is no epsilon either
  double mean = 0;
  bool relative = false;
  std::optional<double> epsilon;
  std::optional<double> delta;
  std::optional<double> sensitivity;
  std::optional<BoundsByName> bounds;
  std::optional<double> grid;

  bool gaussian() const { return family == Noise::Family::gaussian; }
  bool on_grid() const { return integer || (epsilon && bounds); }

  void declare_relative(Parameters& parameters);
  // Epsilon, which stands in place of the parameter `size_name`, then delta and the neighbours.
  void declare_privacy(Parameters& parameters, const std::string& size_name);
  void declare_neighbours(Parameters& parameters);  // sensitivity, bounds and grid

  // Throws BadInput on settings that contradict each other.
  void check() const;

  // A claim with its neighbours and delta, and an epsilon if one was asked for. Throws Skipped if
  // this noise supports none.
  Claim outline_claim() const;
};

// What a mechanism keeps of a column of X.
struct Column {
  std::string name;
  ColumnType type = ColumnType::continuous;
  std::optional<exact::Bounds> bounds;
  double unit = 1;  // of relative noise

  bool numeric() const { return type != ColumnType::categorical; }
};

// Throws BadInput unless there is a numeric column, and any bounds are those of the numeric ones.
std::vector<Column> columns_of(FrameView data, const std::optional<BoundsByName>& bounds);

}  // namespace leaklab::noise
