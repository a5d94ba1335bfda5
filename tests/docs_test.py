#!/usr/bin/env python3
"""The manual leads nowhere that is missing."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOLDERS = "|".join(path.parent.name for path in ROOT.glob("*/CMakeLists.txt"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class Manual(unittest.TestCase):
    def test_links(self):
        broken = []
        for page in PAGES:
            text = re.sub(r"`[^`\n]*`", "", prose(page))
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
                other = page.parent / path if path else page
                if not other.exists() or (anchor and anchor not in anchors(other)):
                    broken.append(f"{page.name}: {path}#{anchor}")
        self.assertEqual(broken, [])

    def test_files_that_it_names(self):
        named = rf"`((?:{FOLDERS}|examples|hwlib|scripts)/[a-z0-9_./-]+)`"
        missing = [
            f"{page.name}: {path}"
            for page in PAGES
            for path in re.findall(named, prose(page))
            if not (ROOT / path).exists()
        ]
        self.assertEqual(missing, [])


if __name__ == "__main__":
    unittest.main()
