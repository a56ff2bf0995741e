"""Installed away from the checkout, with the newest versions that the bounds allow and no lock file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OWN_ENVIRONMENT = dict(os.environ)  # uv needs the real user's cache and index settings.


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, env=OWN_ENVIRONMENT, check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_answers_a_turn(cli, home, model, tmp_path, source):
    uv = shutil.which("uv") or pytest.skip("uv is not installed")
    project = tmp_path / "project"
    shutil.copytree(ROOT, project, ignore=shutil.ignore_patterns(".*", "uv.lock", "dist"))
    if source == "wheel":
        run(uv, "build", "-q", cwd=project)
        [package] = project.glob("dist/*.whl")
    else:
        for step in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qm t"):
            run("git", *step.split(), cwd=project)
        package = f"git+{project.as_uri()}"
    run(uv, "venv", "-q", "--python", sys.executable, "installed", cwd=tmp_path)
    run(uv, "pip", "install", "-q", "--python", "installed", package, cwd=tmp_path)
    shutil.rmtree(project)
    cli.command = [str(tmp_path / "installed" / "bin" / "companion")]
    model.expect("driver", "Hello.")
    model.finds_nothing()

    assert cli("ask", "hi").stdout == "Hello.\n"
    cli("worker", "--drain")
    assert [call.agent for call in model.calls] == ["driver", "memory", "mood"]
    assert "findahelpline.com" in cli("ask", "/mood 1: I want my life to be over").stdout
    cli("mood", "chart", "week")
