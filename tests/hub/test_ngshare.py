"""A week through a real ngshare, as a service of a local hub, with what we ship for Kubernetes."""

import json
import re

import jsonschema
import pytest
import requests
import yaml

from autograder.hub.serving import free_port
from tests.clone import eventually, run
from tests.hub.client import Client
from tests.notebooks import ROOT

NAME = "05_scaling"
SHIPPED = ROOT / "hub/kubernetes"
VALUES = yaml.safe_load((SHIPPED / "jupyterhub-values.yaml").read_text())

SERVICE = ["ngshare==0.6.0", "sqlalchemy==1.4.54", "alembic==1.13.3"]
"""With SQLAlchemy 2, ngshare says that it has stored an assignment, and has not."""

# Whatever it is told, ngshare listens on every address.
ON_LOOPBACK = """from ngshare import ngshare
listen = ngshare.HTTPServer.listen
ngshare.HTTPServer.listen = lambda self, port, _: listen(self, port, "127.0.0.1")
ngshare.main()"""

# Local accounts stand in for the institution's login and for pods.
STAND_INS = """
c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = ["sh", str(site.settings / "kubernetes/start.sh")]
c.Spawner.environment = {{"PATH": site.user_path, "LANG": "C.UTF-8"}} | {environment!r}
c.JupyterHub.services.append({service!r})
"""


def test_the_values_fit_the_charts_schema():
    schema = yaml.safe_load((ROOT / "tests/hub/chart_schema.yaml").read_text())
    jsonschema.validate(VALUES, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(VALUES | {"singleuser": {"memory": {"limits": "2G"}}}, schema)


@pytest.fixture
def with_ngshare(site):
    folder, url = site.site.private / "ngshare", f"http://127.0.0.1:{free_port()}"
    pip = [site.site.bin / "pip", "install", "--no-deps"]
    run(*pip, "-r", SHIPPED / "requirements.txt", umask=0o022)
    run(*pip, "--no-compile", "--upgrade", "--target", folder / "code", *SERVICE)
    options = [f"--database=sqlite:///{folder}/db", f"--storage={folder}/files"]
    options.append(f"--admins={site.user('prof')}")
    service = VALUES["hub"]["services"]["ngshare"] | {
        "name": "ngshare",
        "url": url,
        "command": [str(site.site.bin / "python"), "-c", ON_LOOPBACK, *options],
        "environment": {"PYTHONPATH": str(folder / "code"), "TZ": "UTC"},
    }
    environment = {
        name: value.replace("prof", site.user("prof")).replace("http://ngshare:8080", url)
        for name, value in VALUES["singleuser"]["extraEnv"].items()
    }
    settings = site.site.hub_settings.read_text()
    additions = STAND_INS.format(environment=environment, service=service)
    site.site.hub_settings.write_text(settings + additions)
    try:
        with site.restarted():
            eventually(lambda: answers(f"{url}/healthz"))
            yield site
    finally:
        site.site.hub_settings.write_text(settings)


def answers(url):
    try:
        return requests.get(url).ok
    except requests.ConnectionError:
        return False


@pytest.mark.hub
def test_a_week_through_ngshare(with_ngshare):
    hub = with_ngshare
    prof, cy = Client(hub, "prof"), Client(hub, "cy")

    def button(path):
        done = prof.call("POST", f"formgrader/api/assignment/{NAME}/{path}")
        assert done["success"], done

    def enrol(who, name):
        rows = f"Name,Login\n{name},{hub.user(who)}"
        return prof.terminal(f"cd descent; echo '{rows}' > ../r.csv; descent hub enrol ../r.csv")

    assert not prof.call("POST", f"formgrader/api/assignment/{NAME}/release")["success"]
    enrol("cy", "Cy Lund")
    button("release")
    assert not (hub.site.exchange / "descent/outbound" / NAME).exists()

    cy.assignments("fetch", NAME)
    notebook = hub.home("cy") / "release" / NAME / f"{NAME}.ipynb"
    assert "has no answers in it" in cy.assignments("submit", NAME)["value"]
    assert cy.hand_in(NAME)["success"]
    button("collect")
    hub.shell("cy", f"sed -i 's/YOUR ANSWER HERE/second-thoughts/' {notebook}")
    cy.terminal(f"nbgrader submit {NAME}")
    said = prof.terminal(f"cd descent; descent collect {NAME}")
    assert "1 resubmitted" in said
    submitted = hub.home("prof") / "descent/submitted" / hub.user("cy")
    assert "second-thoughts" in (submitted / NAME / notebook.name).read_text()
    assert list(submitted.glob(f".history/{NAME}/*/{notebook.name}"))

    rows = json.loads(prof.terminal(f"cd descent; descent grade {NAME} --json 2> /dev/null"))
    assert {row["student"] for row in rows} == {hub.user("cy")}
    prof.terminal(f"cd descent; descent feedback {NAME}")
    button("release_feedback")
    cy.assignments("fetch_feedback", NAME)
    [page] = notebook.parent.glob(f"feedback/*/{NAME}.html")
    assert "second-thoughts" in page.read_text()
    [row] = prof.call("GET", f"formgrader/api/submissions/{NAME}")
    assert (row["first_name"], row["last_name"]) == ("Cy", "Lund")

    # ngshare deletes an assignment's hand-ins with it.
    for words, step in (("third", "release_assignment --force"), ("fourth", "list --remove")):
        hub.shell("cy", f"sed -i 's/[a-z]*-thoughts/{words}-thoughts/' {notebook}")
        cy.terminal(f"nbgrader submit {NAME}")
        prof.terminal(f"cd descent; nbgrader {step} {NAME}")
        assert f"{words}-thoughts" in (submitted / NAME / notebook.name).read_text()
    said = prof.terminal(f"cd descent; descent grade {NAME}; nbgrader release_feedback {NAME} 2>&1")
    assert f"from feedback/ yourself: {hub.user('cy')}" in said
    button("release")

    assert re.search(rf"No longer enrolled.*{hub.user('cy')}", enrol("di", "Di Roy"), re.DOTALL)
    refused = cy.assignments("submit", NAME)
    assert not refused["success"] and "Nothing was submitted" in refused["value"]
