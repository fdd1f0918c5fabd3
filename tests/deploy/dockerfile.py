"""Replays the Dockerfile without Docker: each stage is a folder, put in front of every absolute path."""

import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from tests.support import ROOT, program


def instructions():
    text = re.sub(r"(?m)^#.*\n", "", (ROOT / "Dockerfile").read_text()).replace("\\\n", "")
    return [tuple(line.split(maxsplit=1)) for line in text.splitlines() if line]


@dataclass
class Stage:
    root: Path
    workdir: Path
    environment: dict[str, str]
    user: str = "0:0"
    commands: dict[str, list[str]] = field(default_factory=dict)  # CMD and HEALTHCHECK

    @classmethod
    def start(cls, root, image):
        version = re.fullmatch(r"python:([\d.]+)-slim", image)[1]
        programs = root / "usr/local/bin"
        programs.mkdir(parents=True)
        # The image's user must be able to run it, so it cannot be in a home folder.
        (programs / "python").symlink_to(Path(program(f"python{version}")).resolve())
        return cls(root, root, {"PATH": f"{programs}:/usr/sbin:/usr/bin:/sbin:/bin"})

    def rooted(self, text):
        return re.sub(r"(?<![^\s=])/", f"{self.root}/", text)

    def apply(self, keyword, text, sources):
        match keyword:
            case "RUN":
                # The host's settings for pip say where it finds its index.
                host = {name: value for name, value in os.environ.items() if re.match(r"(?i)pip_|.*_proxy$", name)}
                environment = host | self.environment
                subprocess.run(
                    self.rooted(text), shell=True, check=True, cwd=self.workdir, env=environment, umask=0o022
                )
            case "ENV":
                pairs = shlex.split(Template(self.rooted(text)).substitute(self.environment))
                self.environment |= dict(pair.split("=", 1) for pair in pairs)
            case "WORKDIR":
                self.workdir /= self.rooted(text)
                self.workdir.mkdir(parents=True)
            case "COPY":
                *names, target = text.split()
                source = sources[names.pop(0).removeprefix("--from=") if names[0].startswith("--") else None]
                for name in names:
                    _copy(source / name.lstrip("/"), self.workdir / self.rooted(target))
            case "USER":
                self.user = text
            case "CMD" | "HEALTHCHECK":
                self.commands[keyword] = json.loads(text[text.index("[") :])
            case _:
                assert keyword == "EXPOSE", f"the replay does not know {keyword}"


def build(folder):
    """The last stage. All are built at one path, as in Docker, because a venv cannot be moved."""
    root, sources = folder / "root", {None: _context(folder / "context")}
    stage = name = None
    for keyword, text in instructions():
        if keyword == "FROM":
            if stage:
                sources[name] = root.rename(folder / name)
            image, _, name = text.partition(" AS ")
            stage = Stage.start(root, image)
        else:
            stage.apply(keyword, text, sources)
    for source in sources.values():
        shutil.rmtree(source)
    return stage


def _context(folder):
    """What .dockerignore lets through."""
    everything, *rules = (ROOT / ".dockerignore").read_text().split()
    assert everything == "*"
    for rule in rules:
        if rule.startswith("!"):
            source, target = ROOT / rule[1:], folder / rule[1:]
            _copy(source, target if source.is_dir() else target.parent)
        else:
            for path in list(folder.glob(rule)):
                shutil.rmtree(path)
    return folder


def _copy(source, folder):
    """As COPY does: a file into the folder, or a folder's contents."""
    folder.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, folder, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy2(source, folder)
