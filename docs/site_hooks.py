"""MkDocs hooks: a link to a file outside docs/, such as an example, gets a page with its text."""

import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[1]
OUTWARD_LINK = re.compile(r"\]\(\.\./([^)#]+)\)")


def on_files(files, config):
    pages = files.documentation_pages()
    linked = {name for page in pages for name in OUTWARD_LINK.findall(page.content_string)}
    for name in sorted(linked):
        path = ROOT / name
        if path.is_file():  # otherwise the link stays broken, and the build fails
            text = f"# {name}\n\n````{path.suffix[1:]}\n{path.read_text('utf-8')}````\n"
            page = File.generated(config, f"source/{name}.md", content=text)
            page.inclusion = InclusionLevel.NOT_IN_NAV
            files.append(page)
    return files


def on_page_markdown(markdown, **_):
    return OUTWARD_LINK.sub(r"](source/\1.md)", markdown)
