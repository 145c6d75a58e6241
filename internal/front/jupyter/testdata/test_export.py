"""Runs notebooks with the installed kernel "clrepl", and exports them as JupyterLab does. .ci/notebooks runs it."""

import base64
import io
import re
import unittest
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from PIL import Image, ImageSequence

LESSON = Path(__file__).parents[4] / "examples" / "lesson.ipynb"


def run(*cells):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in cells])
    return NotebookClient(notebook, kernel_name="clrepl", allow_errors=True).execute()


def export(notebook, **settings):
    return BeautifulSoup(HTMLExporter(**settings).from_notebook_node(notebook)[0], "html.parser")


def pictures(page):
    sources = [img["src"].removeprefix("data:image/png;base64,") for img in page.select(".jp-OutputArea img")]
    return [Image.open(io.BytesIO(base64.b64decode(source))) for source in sources]


def colour(page, variable, under):
    """The red, green and blue, from 0 to 1, of a colour of the page's theme when it lies over another."""
    text = re.findall(variable + r": ([^;]+);", str(page))[-1].replace("white", "#fff")
    if text.startswith("#"):
        return [int(digit, 16) / 15 for digit in text[1:]]
    *levels, opacity = map(float, re.findall(r"[\d.]+", text))
    return [opacity * level / 255 + (1 - opacity) * below for level, below in zip(levels, under, strict=True)]


def contrast(*colours):
    """As WCAG 2 defines it."""

    def luminance(levels):
        red, green, blue = (x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in levels)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


class Export(unittest.TestCase):
    def test_the_lesson_has_its_pictures_tables_and_animation(self):
        lesson = NotebookClient(nbformat.read(LESSON, 4), kernel_name="clrepl").execute()
        for sanitize in (False, True):  # JupyterLab's export does, unless a box is unticked
            page = export(lesson, sanitize_html=sanitize)
            self.assertEqual({picture.n_frames for picture in pictures(page)}, {1, 60})
            self.assertTrue(page.select(".jp-OutputArea table td"))
            self.assertNotIn("base64", "".join(area.get_text() for area in page.select(".jp-OutputArea")))

    def test_each_frame_is_whole_and_timed(self):
        frame = "fn frame(i) = plot([0, [1, 3, 3, 2][i], 0], ylim=[0, 4])"
        alone = [f"animate(fn(i) = frame({i}), 1)" for i in range(4)]
        film, *stills = pictures(export(run(frame, "animate(frame, 4, fps=12.5)", *alone), sanitize_html=True))
        frames = [(frame.info["duration"], frame.convert("RGB").tobytes()) for frame in ImageSequence.Iterator(film)]
        self.assertTrue(frames == [(80, still.convert("RGB").tobytes()) for still in stills])
        self.assertEqual(len(set(frames)), 3)
        self.assertEqual(film.info["loop"], 0)

    def test_the_cells_of_a_table_stay_text(self):
        cells = ["<b>&amp;", "<script>alert(1)</script>", "</table>", "$x$", r"\(x\)", "*a*", "two  spaces"]
        notebook = run(f't = table(n=range(7)); t["<i>"] = {cells!r}; t')
        for sanitize in (False, True):
            table = export(notebook, sanitize_html=sanitize).select_one(".jp-OutputArea table")
            self.assertEqual([row.select("td")[1].get_text() for row in table.select("tr")], ["<i>", *cells])
            self.assertEqual([code.get_text() for code in table.select("code")], ["$x$", r"\(x\)", "two  spaces"])  # which MathJax skips

    def test_a_huge_table_says_what_it_left_out(self):
        notebook = run('x = range(1e7); t = table(); for i in range(1000) { t[f"c{i}"] = x }; t')
        shown = export(notebook).select_one(".jp-OutputArea")
        self.assertEqual(len(shown.select("td")), 22 * 51)
        self.assertIn("10000000 rows; 950 of 1000 columns left out: c25, ", shown.get_text())

    def test_an_error_is_easy_to_read(self):
        notebook = run("oops")
        for theme in ("light", "dark"):
            page = export(notebook, theme=theme)
            error = page.select_one("[data-mime-type='application/vnd.jupyter.stderr'] pre")
            self.assertIn("oops is not defined", error.get_text())
            self.assertFalse(error.select("span"))  # so it has the colour of the theme's text
            ground = colour(page, "--jp-rendermime-error-background", colour(page, "--jp-layout-color0", None))
            self.assertGreaterEqual(contrast(ground, colour(page, "--jp-content-font-color1", ground)), 4.5)


if __name__ == "__main__":
    unittest.main()
