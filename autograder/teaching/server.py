"""The Jupyter Server extension that serves the class's page."""

from pathlib import Path, PureWindowsPath
from typing import Any
from zoneinfo import available_timezones

from tornado import web

from autograder.actions import term
from autograder.errors import Refusal
from autograder.page_server import POLICY, StaffHandler, mount, staff_only
from autograder.rendering.render import render
from autograder.reports import explanation
from autograder.rules.syllabus import excusal_doubts
from autograder.teaching.advice import advice
from autograder.teaching.jobs import Job, Office, Step
from autograder.teaching.steps import STEPS

PAGE = "teach/"
ZONES = sorted(zone for zone in available_timezones() if "/" in zone)
WAY_BACK = '<p class="unprinted"><a class="button" href="./">‹ Class</a></p>'
BEHIND = "The class had changed since that page was drawn. This is how it stands now."
SHARED = {
    "advice": advice,
    "explanation": explanation,
    "rulings": term,
    "zones": ZONES,
    "excusal_doubts": excusal_doubts,
}
"""What every template may use."""


class ClassHandler(StaffHandler):
    def initialize(self, office: Office) -> None:
        self.office = office

    def too_late(self, title: str, address: str) -> None:
        """Show the class as it is now to someone who used a page that had fallen behind it."""
        step, failure = Step(title, lambda record, job: None), Refusal(BEHIND)
        self.office.jobs.append(Job(step, self.staff_name, {}, {}, failure=failure, is_done=True))
        self.redirect(address, status=303)


class PageHandler(ClassHandler):
    @staff_only
    async def get(self, page: str) -> None:
        office, me = self.office, self.staff_name
        if "X-Waiting" not in self.request.headers:  # Or a class being marked is never shown.
            office.refresh()
        await office.pause()
        is_busy = office.is_busy  # First, so that a page at rest is never behind.
        jobs = [job for job in office.jobs if job.by == me or not job.is_done]
        if moving := next((job for job in jobs if job.is_done and job.opens), None):
            address, moving.opens = moving.opens, ""
            return self.redirect(address)
        for job in (job for job in jobs if job.is_done and not is_busy):
            job.shown_at = job.shown_at or self.request.uri or ""
        asked = self.request.query_arguments.keys() & {"name", "id", "q", "page"}
        values = SHARED | {
            "page": page or "class",
            "query": {name: self.get_argument(name) for name in asked},
            "xsrf": self.xsrf_token.decode(),
            "view": office.view,
            "fault": office.fault,
            "jobs": [job for job in jobs if job.shown_at in ("", self.request.uri)],
            "is_busy": is_busy,
        }
        self.finish(render("autograder.teaching", f"{page or 'class'}.html", **values))

    @staff_only
    def post(self, page: str) -> None:
        """Start a step, and go back to the page, which shows how it goes."""
        fields = {name: self.get_body_argument(name) for name in self.request.body_arguments}
        files = self.request.files.get("files", ())
        uploads = {PureWindowsPath(file.filename).name: file.body for file in files}
        step, me = fields.pop("step", ""), self.staff_name
        if step == "again":
            last = next((job for job in self.office.jobs if job.id == fields.get("job")), None)
            if not last:
                return self.too_late("Trying again", self.request.uri or "")
            self.office.start(Job(last.step, me, last.fields | fields, last.uploads))
        elif step in STEPS:
            self.office.start(Job(STEPS[step], me, fields, uploads))
        else:
            self.office.dismiss(me)
        self.redirect(self.request.uri or "", status=303)


class FileHandler(ClassHandler):
    @staff_only
    async def get(self, how: str) -> None:
        """Send a file that a step has made, or show the class report."""
        asked = self.get_argument("path" if how == "file" else "name")
        is_returned = Path(asked).match("returned/*/*")  # Its page may be older than a grade.
        view = await self.office.current() if is_returned else self.office.view
        relative = asked if how == "file" else f"reports/{asked}.html"
        path = Path(view.root if view else "", relative).resolve()
        if is_returned and not (
            view and any(Path(asked) in w.returns for w in view.works.values())
        ):
            return self.too_late("Download", "./")
        if not (view and path.is_relative_to(view.root.resolve()) and path.is_file()):
            raise web.HTTPError(404)
        if how == "file":
            return self.send_file(path.name, path.read_bytes())
        self.set_header("Content-Security-Policy", POLICY.replace("script-src 'self'; ", ""))
        self.finish(path.read_text("utf-8").replace("<main>", f"<main>{WAY_BACK}", 1))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    office = Office()
    routes = [
        ("(|assignment|students|student|term|exam)", PageHandler, {"office": office}),
        ("(file|report)", FileHandler, {"office": office}),
    ]
    mount(server, PAGE, Path(__file__).parent / "static", routes, office.close)
