"""The report as a notebook shows it."""

from html.parser import HTMLParser

import stiction


class Elements(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.found: list[tuple[str, dict[str, str | None]]] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found.append((tag, dict(attrs)))


def test_the_whole_page_is_in_one_frame_that_cannot_reach_the_notebook(glide: str) -> None:
    result = stiction.run(glide.replace("# Gliding", '# "A" & `</iframe>`'), "cpu64")
    ((tag, frame),) = Elements(result._repr_html_()).found
    assert (tag, frame["title"]) == ("iframe", result.title)
    assert "allow-same-origin" not in str(frame["sandbox"])
    page = str(frame["srcdoc"])
    assert page.endswith(result.html[result.html.index("<title>") :])
    assert page.index('<base href="about:srcdoc">') < page.index("Content-Security-Policy")
