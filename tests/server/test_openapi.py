import json
import re

from jsonschema import Draft202012Validator

from affray.scenarios.samples import SAMPLES, sample_log
from tests.server.clients import bearer, create, problem
from tests.server.running import OPERATOR


def validator(http, name):
    schema = http.get(f"schemas/{name}.json").json()
    return Draft202012Validator(schema)


def test_every_schema_is_valid(http):
    for name in http.get("schemas").json():
        Draft202012Validator.check_schema(validator(http, name).schema)
    assert problem(http.get("schemas/none.json")) == (404, "not_found")


def test_the_schemas_tell_good_commands_from_bad(http):
    fits = validator(http, "command").is_valid
    assert fits({"type": "declare", "actor": "ayla", "declaration": {"targets": ["orc"]}})
    assert not fits({"type": "declare"})
    assert not fits({"type": "declare", "actor": "ayla", "by": "gm"})
    assert not fits({"type": "gm", "target": "orc", "damage": 0})


def test_the_samples_events_fit_the_schema(http):
    events = validator(http, "event")
    lines = (line for name in SAMPLES for line in sample_log(name).read_bytes().splitlines())
    for event in {e["type"]: e for e in (json.loads(line)["event"] for line in lines)}.values():
        events.validate(event)


def test_every_reference_in_the_document_leads_somewhere(http):
    response = http.get("openapi.json")
    found = set(re.findall(r'"#/components/(\w+)/([^"]+)"', response.text))
    assert ("schemas", "Declaration") in found
    for kind, name in found:
        assert name in response.json()["components"][kind]
        assert re.fullmatch(r"[\w.-]+", name)


def test_each_route_answers_as_the_document_says(http):
    document = http.get("openapi.json").json()
    table = create(http)
    table.play_round()
    declare = {"type": "declare", "actor": "ayla"}
    given = {
        "create_fight": {"json": {"scenario": "troll"}},
        "send_command": {"json": declare},
        "check_declaration": {"json": declare},
        "replace_token": {"json": {"role": "spectator"}},
        "get_menu": {"params": {"actor": "ayla"}},
        "explain_line": {"params": {"line": 1}},
    }
    tokens = {"fight": table.tokens["gm"], "operator": OPERATOR}

    def check(value, content):
        root = content["schema"] | {"components": document["components"]}
        Draft202012Validator(root).validate(value)

    for path, operations in document["paths"].items():
        path = path.format(fight=table.id, name="troll" if "samples" in path else "view")
        for method, operation in operations.items():
            more = given.pop(operation["operationId"], {})
            if "requestBody" in operation:
                check(more["json"], operation["requestBody"]["content"]["application/json"])
            needed = {p["name"] for p in operation["parameters"] if p["required"]}
            assert needed - {"fight", "name"} == more.get("params", {}).keys()
            schemes = [scheme for one in operation["security"] for scheme in one]
            headers = bearer(tokens[schemes[0]]) if schemes else {}
            with http.stream(method, path, headers=headers, **more) as response:
                content = operation["responses"][str(response.status_code)]["content"]
                media = response.headers["content-type"].partition(";")[0]
                assert list(content) == [media]
                if media == "application/json":
                    check(json.loads(response.read()), content[media])
    assert not given
