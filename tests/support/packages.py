"""Running an exported npm package, in Node and in a browser."""

import json
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from browser_table import chromium

HOUSE_RULES = {"game": "101", "threshold": 51}


def in_package(folder, body, *flags):
    """What the body of an async function returns. It has the package's `loadBots`."""
    program = (
        f"import {{ loadBots }} from {json.dumps((folder / 'index.js').as_uri())};"
        'import { readFileSync } from "node:fs";'
        f"console.log(JSON.stringify(await (async () => {{ {body} }})()));"
    )
    command = ["node", *flags, "--input-type=module", "-e", program]
    return json.loads(subprocess.check_output(command, cwd=folder, timeout=300))


@contextmanager
def page_of(site, query=""):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            (page := browser.new_page()).goto(f"http://127.0.0.1:{server.server_port}/{query}")
            yield page
        finally:
            server.shutdown()
