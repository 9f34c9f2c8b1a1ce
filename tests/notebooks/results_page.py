"""docs/results.md with what the committed tables give. Run this module to rewrite the page."""

import re
from pathlib import Path

import pandas as pd

from nbmetaal.experiments import claims, load_results
from tests.notebooks import summaries

PAGE = Path(__file__).parents[2] / "docs" / "results.md"
# A function of `claims` or `summaries`, then the tables that are its arguments; + joins two into one.
SECTION = re.compile(r"(<!-- (claims|summaries)\.(\w+): (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def section(match):
    tables = [pd.concat([load_results(name).table for name in names.split("+")]) for names in match[4].split()]
    module = {"claims": claims, "summaries": summaries}[match[2]]
    return f"{match[1]}\n{getattr(module, match[3])(*tables)}\n\n{match[5]}"


def current_page():
    return SECTION.sub(section, PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
