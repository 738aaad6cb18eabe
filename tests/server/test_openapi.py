import json
import re
from pathlib import Path

from jsonschema import Draft202012Validator

from affray.scenarios.samples import SAMPLES, sample_log
from tests.server.clients import bearer, create, duel, packed, problem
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
    playing = create(http)
    playing.play_round()
    declare = {"type": "declare", "actor": "ayla"}
    given = {
        "create_fight": {"json": {"scenario": "troll"}},
        "send_command": {"json": declare},
        "check_declaration": {"json": declare},
        "preview_declaration": {"json": declare},
        "draft_upload": {"json": {"files": {"duel.json": packed(json.dumps(duel()))}}},
        "read_stat_blocks": {
            "json": {"files": {"pasted": packed("Rat: AC 9; HD 1; #AT 1; D 1-3")}}
        },
        "try_draft": {"json": {"scenario": duel()}},
        "write_draft": {"json": {"scenario": duel()}},
        "replace_token": {"json": {"role": "spectator"}},
        "change_seats": {"json": {"ann": {"combatants": ["orc"]}}},
        "change_labels": {"json": {"account": "7", "guild": None}},
        "get_menu": {"params": {"actor": "ayla"}},
        "get_previews": {"params": {"actor": "ayla"}},
        "explain_line": {"params": {"line": 1}},
    }

    def check(value, content):
        root = content["schema"] | {"components": document["components"]}
        Draft202012Validator(root).validate(value)

    ended, doomed = create(http), create(http)
    for each in ended, doomed:  # so the feed has a result, and then a tombstone
        each.send("gm", "gm", end=True)
    doomed.post("gm", "finalize")
    tables = {"finalize_fight": ended, "reveal_fight": ended, "delete_fight": doomed}
    filters = {"delete_fights": {"params": {"title": "of no fight"}}}

    for template, operations in document["paths"].items():
        for method, operation in operations.items():
            table = tables.get(operation["operationId"], playing)
            tokens = {"fight": table.tokens["gm"], "operator": OPERATOR}
            path = template.format(
                fight=table.id, name="troll" if "samples" in template else "view"
            )
            more = given.pop(operation["operationId"], {})
            if "requestBody" in operation:
                check(more["json"], operation["requestBody"]["content"]["application/json"])
            needed = {p["name"] for p in operation["parameters"] if p["required"]}
            assert needed - {"fight", "name"} == more.get("params", {}).keys()
            schemes = [scheme for one in operation["security"] for scheme in one]
            headers = bearer(tokens[schemes[0]]) if schemes else {}
            more |= filters.get(operation["operationId"], {})
            with http.stream(method, path, headers=headers, **more) as response:
                content = operation["responses"][str(response.status_code)].get("content", {})
                media = response.headers.get("content-type", "").partition(";")[0]
                assert " ".join(content) == media
                if media == "application/json":
                    check(json.loads(response.read()), content[media])
    assert not given


def test_every_code_that_can_be_raised_is_in_the_enum(http):
    root = Path(__file__).parents[2]
    folders = "engine", "events", "replays", "affray/hosting", "affray/server"
    text = "".join(
        path.read_text(encoding="utf-8")
        for name in folders
        for path in root.glob(f"{name}/**/*.py")
    )
    raised = set(re.findall(r'(?:Refused\(\s*|    code = )"([a-z_]+)"', text))
    listed = http.get("openapi.json").json()["components"]["schemas"]["ErrorCode"]["enum"]
    assert raised - set(listed) == {"error", "unsolvable"}  # the base class's, and the odds'


def test_a_field_is_required_only_where_it_is_always_present(http):
    schemas = http.get("openapi.json").json()["components"]["schemas"]
    assert schemas["NewFight"]["required"] == ["scenario"]
    assert schemas["Request"]["required"] == ["id", "kind", "actor"]
    assert schemas["View"]["properties"]["outcome"] == {"$ref": "#/components/schemas/Outcome"}
    assert schemas["Outcome"]["enum"] == ["draw", "ongoing", "won"]
    assert "undone_by" in schemas["Explanation"]["required"]
    # To openapi-typescript, a default says that the field is present.
    fields = [field for one in schemas.values() for field in one.get("properties", {}).values()]
    assert not [field for field in fields if "default" in field]


def test_a_new_fights_scenario_is_described_and_can_name_no_file(http):
    fits = validator(http, "new-fight").is_valid
    assert fits({"scenario": duel()})
    assert fits({"scenario": "troll"})
    assert not fits({"scenario": duel() | {"rules": {"critcals": True}}})
    assert not fits({"scenario": duel() | {"bestiary": "monsters.csv"}})
    assert validator(http, "scenario").is_valid(duel() | {"bestiary": "monsters.csv"})
