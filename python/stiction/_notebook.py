"""A study's page inside a notebook."""

from html import escape

# The frame holds the whole page, so it needs neither a file nor a server. That leaves three things
# to mend. A link such as `#provenance` would start from the notebook's address, and load the
# notebook in the frame. Links to the files beside the page lead nowhere. And a link to the web
# needs a tab of its own. This goes ahead of the page's policy, which would forbid it.
PRELUDE = """<base href="about:srcdoc">
<style>
header.top a:not(.name), .files, details:has(> ul a[download]), a[download]:not([href*=":"]) {
  display: none !important;
}
a[href]:not([href^="#"], [href*=":"]) {
  pointer-events: none; color: inherit; text-decoration: none;
}
</style>
<script>
addEventListener("click", ({ target }) =>
  target.closest("a[href^=http]")?.setAttribute("target", "_blank"));
</script>
"""
# Without `allow-same-origin`, the page cannot reach the notebook or its server.
SANDBOX = "allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox"
STYLE = (
    "width: 100%; height: 720px; border: 1px solid #8884; box-sizing: border-box; resize: vertical"
)


def embedded(page: str, title: str) -> str:
    before, policy, after = page.partition('<meta http-equiv="Content-Security-Policy"')
    source = escape(before + PRELUDE + policy + after)
    return (
        f'<iframe title="{escape(title)}" sandbox="{SANDBOX}" allow="clipboard-write *" '
        f'style="{STYLE}" srcdoc="{source}"></iframe>'
    )
