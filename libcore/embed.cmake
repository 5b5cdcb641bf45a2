# embed(TARGET FILE...) makes a header FILE.hpp for each file of a web page. It declares the file's text, and
# the hash by which the page's policy allows it, as embedded::NAME_EXTENSION.
function(embed target)
  set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  foreach(path IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(SHA256 hex "${text}")
    # CMake gives a hash only in hexadecimal. Each digit of base64 holds the next six of its 256 bits.
    set(hash)
    foreach(bit RANGE 0 252 6)
      math(EXPR first "${bit} / 4")
      string(SUBSTRING "${hex}0" ${first} 2 pair)
      math(EXPR value "0x${pair} >> (2 - ${bit} % 4) & 63")
      string(SUBSTRING ${digits} ${value} 1 digit)
      string(APPEND hash ${digit})
    endforeach()
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(CONFIGURE OUTPUT embedded/${path}.hpp @ONLY CONTENT [[
#pragma once
#include "format/document.hpp"
namespace rdmakit::embedded {
constexpr EmbeddedFile @name@{R"embedded(@text@)embedded", "@hash@="};
}
]])
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
