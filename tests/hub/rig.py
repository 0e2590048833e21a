"""A real hub in a temporary folder, with unix users that exist only while it does."""

import csv
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from autograder.hub import processes
from autograder.hub.serving import free_port
from autograder.hub.site import Site
from autograder.hub.starting import end_helpers
from tests.clone import DESCENT, copy_project, run
from tests.hub.client import Client
from tests.servers import wait_until


class Rig:
    """People go by short names here. Their accounts carry a prefix that is new at every run."""

    def __init__(self, folder, tag, prefix="hub"):
        self.folder, self.tag = folder, tag
        self.clone, self.site = folder / "clone", Site(folder / prefix)
        self.log = folder / f"{prefix}.log"
        self.roster, self.server, self.port = {}, None, free_port()
        self.clients, self.program = {}, [DESCENT]

    def user(self, who):
        return self.tag + who

    def home(self, who):
        return Path(pwd.getpwnam(self.user(who)).pw_dir)

    def password(self, who):
        return dict(csv.reader(self.site.passwords.read_text().splitlines()))[self.user(who)]

    def descent(self, *words, answer=""):
        """Run `descent hub ...` in the clone."""
        command = [*self.program, "hub", *map(str, words), "--prefix", self.site.prefix]
        return subprocess.run(command, cwd=self.clone, input=answer, capture_output=True, text=True)

    def setup(self, roster, *options, answer=""):
        path = self.folder / "roster.csv"
        rows = [f"{self.user(who)},{role}" for who, role in roster.items()]
        path.write_text("\n".join(["username,role", *rows]))
        return self.descent("setup", path, "--no-systemd", *options, answer=answer)

    def enrol(self, *options, **people):
        """Set up again with these people added, or removed if their role is None."""
        self.roster = {who: role for who, role in (self.roster | people).items() if role}
        done = self.setup(self.roster, "--yes", *options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self, *options, url=None):
        self.url = url or f"http://127.0.0.1:{self.port}"
        command = [self.site.bin / "descent", "hub", "start", "--prefix", self.site.prefix]
        command += ["--port", str(self.port), *options]
        self.log.write_text("")
        with self.log.open("a") as log:
            # As in a terminal. Under nohup the hub would inherit a deaf ear for a hang-up.
            hears = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
            self.server = subprocess.Popen(command, stdout=log, stderr=log, preexec_fn=hears)
        wait_until(lambda: "Hub is now running" in self.log.read_text(), self.server, self.log)

    def stop(self):
        if self.is_running():
            self.server.terminate()
            self.server.wait(120)

    @contextmanager
    def restarted(self, *options, url=None):
        """The hub with other options for a while. The `hub` fixture starts it again afterwards."""
        self.stop()
        try:
            self.start(*options, url=url)
            yield
        finally:
            self.stop()

    @contextmanager
    def with_options(self, **changes):
        """As if set-up had been given these, for a while."""
        before = self.site.options()
        self.site.save_options(replace(before, **changes))
        try:
            yield
        finally:
            self.site.save_options(before)

    def is_running(self):
        return self.server is not None and self.server.poll() is None

    def processes(self):
        return psutil.Process(self.server.pid).children(recursive=True)

    def processes_of(self, who):
        return [
            process
            for process in psutil.process_iter(["username", "status"])
            if process.info["username"] == self.user(who) and process.info["status"] != "zombie"
        ]

    def shell(self, who, script, check=True):
        """Run a script as that person, in a login shell as over SSH. It has no `descent`."""
        command = ["su", "--login", self.user(who), "--command", f"set -e; {script}"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def client(self, who):
        """That person, logged in, with their server running."""
        known = self.clients.get(who)
        if not (known and known.url == self.url and known.is_served()):
            self.clients[who] = Client(self, who)
        return self.clients[who]

    def terminal(self, who, script, succeeds=True):
        """Type a script into JupyterLab's terminal. Returns what the screen then shows."""
        return self.client(who).terminal(script, succeeds)

    def teach(self, script, succeeds=True):
        """The same, for the owner and in the course's folder."""
        owner = self.site.load().owner.removeprefix(self.tag)
        return self.terminal(owner, f"cd descent; {script}", succeeds)

    def accounts(self):
        return [user.pw_name for user in pwd.getpwall() if user.pw_name.startswith(self.tag)]

    def end_everything(self):
        """Also what a hub that was killed left running."""
        self.stop()
        end_helpers(self.site)
        for name in self.accounts():
            processes.end_server(self.site, name)

    def remove_accounts(self):
        self.end_everything()
        for name in self.accounts():
            run("userdel", "--force", "--remove", name)


@contextmanager
def empty_rig():
    # Not pytest's tmp_path, which other users cannot enter.
    rig = Rig(Path(tempfile.mkdtemp(prefix="descent-hub-")), f"dtest{secrets.token_hex(2)}-")
    try:
        rig.folder.chmod(0o755)
        copy_project(rig.clone)
        yield rig
    finally:
        rig.remove_accounts()
        shutil.rmtree(rig.folder)
