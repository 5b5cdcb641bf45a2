#include "ibtraffic/screen.hpp"

#include <langinfo.h>
#include <unistd.h>

#include <clocale>
#include <csignal>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "cli/terminal.hpp"

// Its macros would rename members such as erase() and move().
#define NCURSES_NOMACROS
#include <curses.h>

namespace rdmakit::ibtraffic {
namespace {

void restore_and_die(int signal) {
  endwin();  // NOLINT(bugprone-signal-handler): at worst it fails, in a process that is dying anyway
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

attr_t attributes_of(Tone tone, bool color) {
  const attr_t weight = tone == Tone::strong || tone == Tone::critical ? A_BOLD
                        : tone == Tone::faint                          ? A_DIM
                                                                       : A_NORMAL;
  return color && tone >= Tone::good ? weight | static_cast<attr_t>(COLOR_PAIR(static_cast<int>(tone)))
                                     : weight;
}

}  // namespace

Screen::Screen() {
  std::setlocale(LC_CTYPE, "");
  unicode_ = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
  SCREEN* screen = newterm(nullptr, stdout, stdin);
  if (screen == nullptr) throw Failure("this terminal is unknown; set TERM, for example to xterm");
  session_ = std::shared_ptr<SCREEN>(screen, [](SCREEN* ending) {
    endwin();
    delscreen(ending);
  });
  for (const int signal : {SIGQUIT, SIGABRT, SIGSEGV}) std::signal(signal, restore_and_die);
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(50);
  color_ = page_style(STDOUT_FILENO, ColorMode::automatic).color && has_colors();
  if (!color_) return;
  start_color();
  use_default_colors();
  init_pair(static_cast<short>(Tone::good), COLOR_GREEN, -1);
  init_pair(static_cast<short>(Tone::warning), COLOR_YELLOW, -1);
  init_pair(static_cast<short>(Tone::critical), COLOR_RED, -1);
}

size_t Screen::width() const {
  return static_cast<size_t>(getmaxx(stdscr));
}

size_t Screen::height() const {
  return static_cast<size_t>(getmaxy(stdscr));
}

void Screen::draw(const std::vector<Line>& lines) const {
  erase();
  for (size_t y = 0; y < lines.size() && y < height(); ++y) {
    move(static_cast<int>(y), 0);
    size_t room = width();
    for (const Span& span : lines[y]) {
      const std::string text = truncate_to_width(span.text, room);
      attrset(static_cast<int>(attributes_of(span.tone, color_)));
      addstr(text.c_str());
      room -= display_width(text);
    }
  }
  refresh();
}

std::optional<int> Screen::next_key() const {
  constexpr int delete_character = 127;
  switch (const int key = getch()) {
    case ERR:
      return std::nullopt;
    case KEY_RESIZE:
      return next_key();
    case KEY_UP:
      return key_up;
    case KEY_DOWN:
      return key_down;
    case KEY_PPAGE:
      return key_page_up;
    case KEY_NPAGE:
      return key_page_down;
    case KEY_BACKSPACE:
    case delete_character:
      return key_erase;
    default:
      return key;
  }
}

}  // namespace rdmakit::ibtraffic
