"""The npm package installs, bundles and loads, and says what it holds."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from okey_agents.spec import parse
from okey_env import Game, Rules
from okey_env.release import VERSION
from packages import HOUSE_RULES, in_package

pytestmark = pytest.mark.needs("node")
PLAY = """
const game = bots.deal({ seed: 7 }), answers = [];
while (!game.over) {
  answers.push(bots.move({ view: game.view(game.seat), agent: "champion", alternatives: 2 }));
  answers.at(-1).moves.forEach((move) => game.play(move));
}
return answers;
"""


def test_a_page_downloads_under_400_kb_for_101_with_the_champion_and_its_search(small_package):
    scripts = small_package.glob("*.js")
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in scripts) < 400_000


def test_the_manifest_says_what_is_inside(small_package):
    manifest = in_package(small_package, "return (await loadBots()).manifest;")
    stored, package = (
        json.loads((small_package / f"{name}.json").read_text()) for name in ("manifest", "package")
    )
    assert manifest == stored and package["license"] == "MIT"
    assert (package["name"], package["version"]) == ("@studio/okey", manifest["version"])
    assert (manifest["release"], manifest["rules"]) == (VERSION, HOUSE_RULES)
    champion, master = manifest["agents"].values()
    assert champion["weights"] == parse("champion").checkpoint(Rules("101")).digest
    assert champion["weights"] == master["weights"] and champion["digest"] != master["digest"]


def test_the_readmes_program_runs(small_package):
    program = (small_package / "README.md").read_text().split("```")[1].removeprefix("js")
    command = ["node", "--input-type=module", "-e", program]
    assert "points:" in subprocess.check_output(command, cwd=small_package, text=True)


def test_a_deal_without_rules_is_under_those_of_the_export(small_package):
    record = in_package(small_package, "return (await loadBots()).deal({ seed: 7 }).record();")
    assert record == Game.deal(HOUSE_RULES, 7).record()


@pytest.mark.parametrize(
    ("loading", "flags"),
    [
        ("loadBots(new WebAssembly.Module(readFileSync('bots.wasm')))", ()),
        ("(await import('./bare.js')).loadBots(readFileSync('bots.wasm'))", ()),
        # Without this instruction set V8 has no SIMD.
        ("loadBots()", ("--no-enable-sse4-1",)),
        ("loadBots(readFileSync('bots.wasm'))", ("--no-enable-sse4-1",)),
    ],
)
def test_it_plays_the_same_however_it_is_loaded(small_package, loading, flags):
    if flags and os.uname().machine != "x86_64":
        pytest.skip("turns off an instruction set of x86")
    has_simd = "return WebAssembly.validate(readFileSync('bots.wasm'));"
    assert in_package(small_package, has_simd, *flags) == (not flags)
    usual = in_package(small_package, f"const bots = await loadBots(); {PLAY}")
    assert in_package(small_package, f"const bots = await {loading}; {PLAY}", *flags) == usual


def test_a_failed_load_names_the_file_and_the_cause(exported, small_package):
    other = f"readFileSync({json.dumps(str(exported('101', 'js') / 'bots.wasm'))})"
    causes = {
        "Buffer.from('<!doctype html>')": 'it is not WebAssembly, but begins "<!doctype html>"',
        "readFileSync('bots.wasm').subarray(0, 999)": "it has 999 bytes",
        "readFileSync('bots.wasm').fill(255, 999, 1999)": "WebAssembly.compile(): ",
        f"new WebAssembly.Module({other})": "it is of another export",
        "'bots.wasm'": "its bytes or a WebAssembly.Module are needed",
    }
    loads = ", ".join(f"loadBots({source}).catch((error) => error.message)" for source in causes)
    said = in_package(small_package, f"return Promise.all([{loads}]);")
    for message, cause in zip(said, causes.values(), strict=True):
        assert message.startswith(f"cannot load bots.wasm: {cause}")


@pytest.mark.needs("npm")
def test_its_tarball_passes_a_strict_type_check_and_runs_from_a_bundle(exported, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    packed = run("npm", "pack", "--silent", exported("classic", "js")).strip()
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", f"./{packed}", "typescript@5", "esbuild@0")
    shutil.copy(Path(__file__).with_name("caller.ts"), tmp_path)
    run("npx", "tsc", "--strict", "--module", "nodenext", "--target", "es2022", "caller.ts")
    assert run("node", "caller.js").split("\n")[:2] == ["take; finish K1", "unknown_agent"]
    (tmp_path / "app.js").write_text(
        'import { loadBots } from "okey-bots-classic";'
        "loadBots().then((bots) => console.log(bots.deal({ seed: 7 }).record().stock));"
    )
    for form, file in {"esm": "app.mjs", "cjs": "app.cjs"}.items():
        run("npx", "esbuild", "app.js", "--bundle", f"--format={form}", f"--outfile=dist/{file}")
    shutil.rmtree(tmp_path / "node_modules")
    stock = Game.deal("classic", 7).record()["stock"]
    assert run("node", "dist/app.mjs") == run("node", "dist/app.cjs") == f"{stock}\n"
