"""What the generators of the manual's reference pages share."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def output_of(directory: Path, tool: str, *arguments: str) -> str:
    return subprocess.check_output([str(directory / tool), *arguments], encoding="utf-8")


def heading(title: str, source: str, introduction: str) -> Iterator[str]:
    yield from (f"# {title}", "", f"*This page is generated from {source}. `./dev generate` rewrites it.*", "")
    yield introduction.rstrip()


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Without the columns that are empty."""
    columns = [(column[0], "---", *column[1:]) for column in zip(headings, *rows) if any(column[1:])]
    for row in zip(*columns):
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


def generate(pages: Mapping[str, Callable[[Path], Iterable[str]]]) -> None:
    """A generator's whole main(). Each page's function gets the directory of the built tools."""
    parser = argparse.ArgumentParser(description=f"Rewrites {', '.join(pages)} in docs/.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is stale")
    parser.add_argument("directory", type=Path, help="where the built tools are")
    options = parser.parse_args()
    for name, lines in pages.items():
        page, text = ROOT / "docs" / name, "\n".join(lines(options.directory)) + "\n"
        if not options.check:
            page.write_text(text, encoding="utf-8")
        elif page.read_text(encoding="utf-8") != text:
            sys.exit(f"out of date: {name}; run ./dev generate")
