// Tables in memory are read as their files would be.
#include <fmt/format.h>
#include <leaklab/data.hpp>

#include <cmath>
#include <deque>

#include "reading.hpp"
#include "tables/read_table.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::test {
namespace {

using Texts = std::vector<std::string>;
using Wholes = std::vector<std::int64_t>;
using Reals = std::vector<double>;

class InMemory : public Reading {
 protected:
  std::string shown(const Data& data, const Settings& settings = {{"missing", "keep"}}) {
    try {
      const auto options = tables::table_options_from(Value::table(settings));
      return describe(tables::read_table(data, options, lab.context()));
    } catch (const BadInput& error) {
      return std::string("error: ") + error.what();
    }
  }
};

auto streamed(const Data& data, const Texts& columns) {
  std::vector<std::pair<tables::Key, std::optional<double>>> cells;
  for (tables::RowStream rows(data, {columns}); rows.next();) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      cells.emplace_back(rows[i].key(), rows[i].number());
    }
  }
  return cells;
}

TEST_F(InMemory, GivesTheFrameAndTheRowsOfTheSameTableAsCsv) {
  const Texts words = {"Oslo", "Zürich", "Zu\u0308rich", " padded ", "a, b", "", "NA", "true"};
  Random random(11);
  for (std::size_t trial = 0; trial < 60; ++trial) {
    const std::size_t count = trial == 0 ? 70'000 : 20 + random.below(300);  // once over a block
    Reals reals;
    Wholes ids;
    Texts towns;
    Texts days;
    std::string csv = "real,id,town,day\n";
    while (reals.size() < count) {
      reals.push_back(random.below(10) == 0 ? unknown : std::exp(8 * random.normal()));
      ids.push_back(static_cast<std::int64_t>(random.bits()) >> (trial % 2 == 0 ? 0 : 58));
      towns.push_back(words[random.below(words.size())]);
      days.push_back(fmt::format("2024-02-{:02}", 1 + random.below(29)));
      csv += fmt::format("{},{},\"{}\",{}\n", reals.back(), ids.back(), towns.back(), days.back());
    }
    const Data file = folder.write("t.csv", csv);
    const Data memory =
        Data().add("real", reals).add("id", ids).add("town", towns).add("day", days);
    const tables::TableOptions options{.missing = static_cast<tables::Missing>(trial / 2 % 2)};
    const Frame expected = tables::read_table(file, options, lab.context());
    const Frame found = tables::read_table(memory, options, lab.context());
    ASSERT_EQ(found.view().names(), expected.view().names());
    for (std::size_t i = 0; i < expected.columns(); ++i) {
      ASSERT_EQ(found[i].type(), expected[i].type()) << trial;
      ASSERT_EQ(found[i].levels(), expected[i].levels()) << trial;
      ASSERT_EQ(values_of(found[i]), values_of(expected[i])) << trial;
    }
    const Texts all = found.view().names();
    ASSERT_TRUE(streamed(memory, all) == streamed(file, all)) << trial;
  }
}

TEST_F(InMemory, AFrameKeepsItsCategoriesEvenIfTheyLookLikeNumbers) {
  Frame frame = categories({1, 0, 1}, "code");
  frame.add("count", {3, -4, 5}, ColumnType::integer);
  frame.add("size", {0.5, 1, 2});
  EXPECT_EQ(shown(frame), "code(c) 1 0 1 | count(i) 3 -4 5 | size 0.5 1 2");
  EXPECT_EQ(shown(frame.view().slice_columns(0, 1), {{"types", types("CODE", "integer")}}),
            "code(i) 1 0 1");
}

TEST_F(InMemory, ACopySharesItsColumnsUntilItGainsOne) {
  const Data first = Data().add("a", Reals{1.5});
  Data second = first.named("more");
  EXPECT_EQ(&second.columns(), &first.columns());
  second.add("b", Wholes{2});
  EXPECT_EQ(shown(first), "a 1.5");
  EXPECT_EQ(shown(Data(second.columns())), "a 1.5 | b(i) 2");
  EXPECT_TRUE(is_error(shown(second, {{"columns", names({"c"})}}), {"more: ", "no column"}));
}

TEST_F(InMemory, WhatIsNoTableIsRefused) {
  const auto refusal = [](Data data, const Data::Column& column) {
    return error_of<BadInput>([&] { data.add(column); });
  };
  const Data one = Data().add("a", Reals{1});
  EXPECT_TRUE(contains(refusal(one, {.name = "a", .numbers = {2}}), "there already"));
  EXPECT_TRUE(contains(refusal(one, {.name = "b", .numbers = {2, 3}}), "length of 2"));
  EXPECT_TRUE(contains(refusal(one, {"b", Data::Type::int64, {2}}), "do not fit"));
  EXPECT_TRUE(contains(refusal(one, {"b", Data::Type::time, {2}, {2}, {}, 0}), "do not fit"));
  EXPECT_TRUE(contains(refusal("t.csv", {"b"}), "a file"));
  EXPECT_TRUE(is_error(shown(Data()), {"no columns"}));
  EXPECT_EQ(error_of<BadInput>([] { streamed(Data(), {}); }), "table: it has no columns");
  EXPECT_TRUE(is_error(shown(Data().add("a", Reals{1, HUGE_VAL})), {"row 2", "not a finite"}));
}

TEST_F(InMemory, APluginReadsTheTableThatTheHostLendsUnderThePath) {
  Data lent = Data().add("a", Wholes{4, 5});
  const leaklab_host host{
      sizeof(leaklab_host), &lent, nullptr, [](void* self, const char* service) -> const void* {
        if (service == std::string("leaklab.table:people")) return self;
        const bool reader = service == std::string(LEAKLAB_SERVICE_TABLE_READER);
        return reader ? tables::reader_service() : nullptr;
      }};
  Context context(&host, lab.recorder(), Random(1), 1);
  EXPECT_EQ(describe(context.read_table("people", {})), "a(i) 4 5");
  EXPECT_EQ(describe(context.read_table(folder.write("t.csv", "b\n7\n"), {})), "b(i) 7");
}

// Arrow arrays, laid out byte by byte as the specification says.

template <class Item>
std::string packed(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

class Arrow : public InMemory {
 protected:
  struct Field {
    ArrowSchema schema{};
    ArrowArray array{};
    Texts buffers;
    std::vector<const void*> addresses;
    std::vector<ArrowSchema*> schemas;
    std::vector<ArrowArray*> arrays;
  };

  template <class Struct>
  static void count_release(Struct* released) {
    ++*static_cast<int*>(released->private_data);
    released->release = nullptr;
  }

  // The first buffer is the validity; an empty one is left out.
  Field& field(const char* name, const char* format, std::int64_t length, Texts buffers,
               std::int64_t offset = 0, Field* dictionary = nullptr) {
    Field& made = fields.emplace_back();
    made.buffers = std::move(buffers);
    for (const auto& bytes : made.buffers) {
      made.addresses.push_back(bytes.empty() ? nullptr : bytes.data());
    }
    made.schema = {format,
                   name,
                   nullptr,
                   ARROW_FLAG_NULLABLE,
                   0,
                   nullptr,
                   dictionary ? &dictionary->schema : nullptr,
                   &count_release,
                   &releases};
    made.array = {length,
                  -1,
                  offset,
                  std::ssize(made.buffers),
                  0,
                  made.addresses.data(),
                  nullptr,
                  dictionary ? &dictionary->array : nullptr,
                  &count_release,
                  &releases};
    return made;
  }

  Field& batch(const std::vector<Field*>& columns, std::int64_t length, std::int64_t offset = 0,
               const std::string& validity = "") {
    Field& made = field("", "+s", length, {validity}, offset);
    for (Field* column : columns) {
      made.schemas.push_back(&column->schema);
      made.arrays.push_back(&column->array);
    }
    made.schema.n_children = made.array.n_children = std::ssize(columns);
    made.schema.children = made.schemas.data();
    made.array.children = made.arrays.data();
    return made;
  }

  static Data imported(Field& table) { return Data::from_arrow(&table.schema, &table.array); }
  std::string alone(Field& column) {
    return shown(imported(batch({&column}, column.array.length)));
  }

  std::deque<Field> fields;
  int releases = 0;
};

TEST_F(Arrow, NumbersOfEveryWidthKeepTheirSign) {
  const std::string ones(8, '\xFF');
  for (const char* format : {"c", "s", "i", "l"}) {
    EXPECT_EQ(alone(field("a", format, 1, {"", ones})), "a(i) -1");
  }
  EXPECT_EQ(alone(field("a", "C", 1, {"", ones})), "a(i) 255");
  EXPECT_EQ(alone(field("a", "S", 1, {"", ones})), "a(i) 65535");
  EXPECT_EQ(alone(field("a", "I", 1, {"", ones})), "a(i) 4294967295");
  EXPECT_EQ(streamed(imported(batch({&field("a", "L", 1, {"", ones})}, 1)), {"a"}).at(0).first,
            tables::Key::typed("18446744073709551615", {}));
  EXPECT_EQ(alone(field("a", "e", 2, {"", packed<std::uint16_t>({0x3800, 0xC100})})), "a 0.5 -2.5");
  EXPECT_EQ(alone(field("a", "f", 1, {"", packed<float>({1.25F})})), "a 1.25");
}

TEST_F(Arrow, TheOffsetsAndNullsOfTableAndColumnsAddUp) {
  Field& reals = field("x", "g", 5, {"", packed<double>({9, 9, 9, 0.5, 1.5, 2.5, 3.5})}, 2);
  Field& flags = field("f", "b", 5, {"\xFF\xFD", std::string("\x80\x00", 2)}, 6);
  EXPECT_EQ(shown(imported(batch({&reals, &flags}, 4, 1, "\x0F"))),
            "x 0.5 1.5 2.5 | f(c) true false ?");
  EXPECT_EQ(releases, 2);
}

TEST_F(Arrow, EveryLayoutOfTextIsRead) {
  EXPECT_EQ(alone(field("t", "u", 3, {"\x0B", packed<int>({0, 1, 3, 3, 6}), "xabcde"}, 1)),
            "t(c) ab ? cde");
  EXPECT_EQ(alone(field("t", "U", 2, {"", packed<std::int64_t>({0, 1, 3}), "xab"})), "t(c) x ab");
  const std::string views =
      packed<int>({12}) + "twelve_bytes" + packed<int>({13}) + "thir" + packed<int>({1, 2});
  EXPECT_EQ(alone(field("t", "vu", 2,
                        {"", views, "-", "--thirteen_long", packed<std::int64_t>({1, 15})})),
            "t(c) twelve_bytes thirteen_long");
  EXPECT_EQ(alone(field("t", "n", 2, {})), "t(c) ? ?");
}

TEST_F(Arrow, DictionariesHaveOffsetsAndNullsOfTheirOwn) {
  Field& codes = field("", "u", 3, {"\x07", packed<int>({0, 1, 3, 5, 5}), "x0102"}, 1);
  EXPECT_EQ(alone(field("d", "c", 4, {"\x17", packed<char>({9, 1, 0, 99, 2})}, 1, &codes)),
            "d(c) 02 01 ? ?");
  Field& reals = field("", "g", 2, {"", packed<double>({0.5, 7})});
  EXPECT_EQ(alone(field("d", "I", 2, {"", packed<int>({1, 0})}, 0, &reals)), "d 7 0.5");
  Field& beyond = field("d", "i", 1, {"", packed<int>({-1})}, 0, &reals);
  EXPECT_TRUE(contains(error_of<BadInput>([&] { alone(beyond); }), "beyond its dictionary"));
}

TEST_F(Arrow, DatesAndTimestampsAreDaysAndExactKeys) {
  EXPECT_EQ(alone(field("t", "tdD", 2, {"", packed<int>({19'753, -1})})), "t(i) 19753 -1");
  for (const auto& [format, ticks] :
       std::vector<std::pair<const char*, std::int64_t>>{{"tss:", 43'200},
                                                         {"tdm", 43'200'000},
                                                         {"tsm:UTC", 43'200'000},
                                                         {"tsu:Europe/Oslo", 43'200'000'000},
                                                         {"tsn:", 43'200'000'000'000}}) {
    const Data noon = imported(batch({&field("t", format, 1, {"", packed(Wholes{ticks})})}, 1));
    EXPECT_EQ(shown(noon), "t 0.5");
    EXPECT_EQ(streamed(noon, {"t"}).at(0).first, tables::Key::typed("1970-01-01T12:00", {}));
  }
}

TEST_F(Arrow, AForeignTypeIsAnErrorOnlyOnceItsColumnIsUsed) {
  const Data data = imported(batch(
      {&field("price", "tin", 1, {"", std::string(16, '1')}), &field("a", "c", 1, {"", "\x07"})},
      1));
  EXPECT_EQ(shown(data, {{"columns", names({"a"})}}), "a(i) 7");
  EXPECT_TRUE(is_error(shown(data), {"\"price\"", "Arrow type"}));
  EXPECT_THROW(tables::RowStream(data, {{"price"}}), BadInput);
  ArrowSchema schema;
  ArrowArray array;
  EXPECT_THROW(data.to_arrow(&schema, &array), BadInput);
  EXPECT_TRUE(schema.release == nullptr && array.release == nullptr);
}

TEST_F(Arrow, WhatIsRefusedIsReleasedToo) {
  EXPECT_THROW(imported(field("a", "c", 1, {"", "\x07"})), BadInput);
  EXPECT_THROW(imported(batch({&field("a", "c", 1, {"", "\x07"})}, 2)), BadInput);
  EXPECT_EQ(releases, 4);
}

TEST_F(Arrow, AStreamIsJoinedAndReleasedWhetherOrNotItFails) {
  static std::deque<Field*> batches;
  static int last_status = 0;
  for (const int status : {0, EIO}) {
    releases = 0;
    last_status = status;
    batches = {&batch({&field("a", "c", 2, {"", "\x01\x02"})}, 2),
               &batch({&field("a", "c", 1, {"", "\x03"})}, 1)};
    ArrowArrayStream stream{[](ArrowArrayStream*, ArrowSchema* out) {
                              *out = batches.front()->schema;
                              return 0;
                            },
                            [](ArrowArrayStream*, ArrowArray* out) {
                              *out = batches.empty() ? ArrowArray{} : batches.front()->array;
                              if (batches.empty()) return last_status;
                              batches.pop_front();
                              return 0;
                            },
                            [](ArrowArrayStream*) { return "the disk is gone"; }, &count_release,
                            &releases};
    if (status == 0) {
      EXPECT_EQ(shown(Data::from_arrow(&stream)), "a(i) 1 2 3");
    } else {
      EXPECT_TRUE(contains(error_of<BadInput>([&] { Data::from_arrow(&stream); }), "disk is gone"));
    }
    EXPECT_EQ(releases, 4);
  }
}

TEST_F(Arrow, AnExportHasTheSpecifiedLayoutAndOutlivesItsTable) {
  ArrowSchema schema;
  ArrowArray array;
  Data().add("x", Reals{0.5, unknown, 2}).add("t", Texts{"ab", "c", ""}).to_arrow(&schema, &array);
  EXPECT_STREQ(schema.children[1]->format, "U");
  EXPECT_EQ(array.children[0]->null_count, 1);
  EXPECT_EQ(*static_cast<const char*>(array.children[0]->buffers[0]), 0b101);
  EXPECT_EQ(static_cast<const std::int64_t*>(array.children[1]->buffers[1])[2], 3);
  EXPECT_EQ(shown(Data::from_arrow(&schema, &array)), "x 0.5 2 | t(c) ab ?");
  EXPECT_TRUE(schema.release == nullptr && array.release == nullptr);
}

}  // namespace
}  // namespace leaklab::test
