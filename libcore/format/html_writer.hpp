#pragma once

#include "base/sink.hpp"
#include "format/document.hpp"

namespace rdmakit {

/// One file that needs no other. Its policy allows only the embedded styles and scripts, and no request.
void write_html(Sink& sink, const Document& document);

}  // namespace rdmakit
