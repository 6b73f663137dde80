"""Schemathesis sends valid and invalid requests to every route of a real server, with a valid token."""

import json
import os
import re
import subprocess
import sys
import warnings

import pytest
from board import Board, postgres

NEEDS = ("alembic", "fastapi", "psycopg", "schemathesis")
NO_RATE_LIMIT = ("--rate", "1000000")


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "board.db")
        return
    with postgres() as url:
        yield url


def schema_with(new_run):
    """The API's own schema, with real values added so that requests get past the first check. Others are sent too."""
    from abstain_gym.leaderboard.app import create_app

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Duplicate Operation ID")  # of a route with two methods
        schema = create_app(None).openapi()
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            del operation["operationId"]
            parameters = operation.setdefault("parameters", [])
            if path == "/{name}":
                parameters.append({"name": "name", "in": "path", "required": True, "schema": {"type": "string"}})
            if path == "/api/v1/runs":
                parameters.append({"name": "name", "in": "query", "required": True, "schema": {"type": "string"}})
                line = {"type": "object", "properties": {"task": {"type": "string"}, "actions": {"type": "array"}}}
                operation["requestBody"] = {"content": {"application/json": {"schema": line}}}
            real = {"number": [0, 1, 2], "suite": ["quick"], "position": [0, 1], "name": ["index.html"]}
            if "{run_id}" in path:
                real["run_id"] = [new_run()]  # its own, since some routes close it
            for parameter in parameters:
                if parameter["name"] in real:
                    parameter["schema"] = {"enum": real[parameter["name"]]}
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            fields = body.get("schema", {}).get("properties", {})
            for name in fields.keys() & {"suite", "position"}:
                fields[name] = {"anyOf": [{"enum": real[name]}, fields[name]]}
    return schema


def test_no_request_gets_a_server_error(db, abstain, tmp_path):
    token = abstain(f"token create host --admin --db {db}").out.strip()
    with Board(db, "--no-baselines", *NO_RATE_LIMIT) as board:
        run_ids = []

        def new_run():
            run = {"name": f"run {len(run_ids)}", "suite": "quick"}
            run_ids.append(board.call("POST", "hosted", token, run)[1]["id"])
            return run_ids[-1]

        schema = schema_with(new_run)
        (tmp_path / "api.json").write_text(json.dumps(schema))
        # It writes no report unless asked for one, and talks to this address alone.
        options = f"--url {board.url} --checks not_a_server_error --mode all --phases coverage,fuzzing --seed 1"
        options += " --max-examples 15 --max-redirects 0 --generation-database none --suppress-health-check all"
        command = [sys.executable, "-m", "schemathesis.cli", "run", "api.json", *options.split(), "--no-color"]
        command += ["--header", f"Authorization: Bearer {token}"]
        environment = os.environ | {"NO_PROXY": "127.0.0.1"}
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        print(result.stdout, result.stderr)
        assert result.returncode == 0
        operations = sum(map(len, schema["paths"].values()))
        assert f"Tested: {operations}\n" in result.stdout
        assert int(re.search(r"(\d+) generated", result.stdout)[1]) > 20 * operations
        _, played = board.call("GET", f"hosted/{run_ids[0]}/episodes/0?history=true", token)
        assert played["history"]
