"""docs/results.md with the claims that the committed tables give. Run this module to rewrite the page."""

import re
from pathlib import Path

import pandas as pd

from nbmetaal.experiments import claims, load_results

PAGE = Path(__file__).parents[2] / "docs" / "results.md"
# A function of `claims`, then the tables that are its arguments; + joins two into one.
SECTION = re.compile(r"(<!-- claims\.(\w+): (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def section(match):
    tables = [pd.concat([load_results(name).table for name in names.split("+")]) for names in match[3].split()]
    return f"{match[1]}\n{getattr(claims, match[2])(*tables)}\n\n{match[4]}"


def current_page():
    return SECTION.sub(section, PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
