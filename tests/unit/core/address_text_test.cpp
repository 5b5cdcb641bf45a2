#include "format/address_text.hpp"

#include "base/unicode.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

TEST_CASE("a shortened address keeps its port") {
  CHECK(shorten_address("leaf7/3", 7) == "leaf7/3");
  CHECK(shorten_address("MF0;leaf7:MQM9700/U1/1/12/2", 17) == "MF0;leaf7~/1/12/2");
  CHECK(shorten_address("gpu001.example.org mlx5_0/1", 18) == "gpu001.e~ mlx5_0/1");
  CHECK(shorten_address("gpu001.example.org mlx5_0/1", 12) == "gpu001.ex~/1");
  CHECK(shorten_address("a-long-switch/36 <-> s1/2", 20) == "a-long-~/36 <-> s1/2");
  CHECK(shorten_address("a-long-switch port 36", 16) == "a-long-~ port 36");
  CHECK(shorten_address("a whole node's name", 8) == "a whole~");
}

TEST_CASE("a shortened address never exceeds its width") {
  for (const std::string_view address :
       {"交换机交换机/1/2/1 <-> gpu001.example.org mlx5_0/1", "/1/2", " <-> ", "//"}) {
    for (size_t width = 0; width < 60; ++width)
      CHECK(display_width(shorten_address(address, width)) <= width);
  }
}
