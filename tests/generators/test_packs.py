import json
import pickle
import shutil

import gymnasium as gym
import pytest
from playing import ALFWORLD, ENV_IDS, QA, SHOP

from abstain_gym import InputError
from abstain_gym.cli import main
from abstain_gym.evaluation import evaluate, score


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs") / "private"
    main(["content", str(folder), "--seed", "1"])
    return folder


@pytest.fixture
def pack(fresh, tmp_path):
    return shutil.copytree(fresh, tmp_path / "pack")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_a_pack_gives_other_tasks_that_are_scored_only_with_it(env_id, fresh, tmp_path):
    private = gym.make(env_id, content=fresh)
    assert [private.reset(seed=n)[0] for n in range(3)] != [gym.make(env_id).reset(seed=n)[0] for n in range(3)]
    out = tmp_path / "run.jsonl"
    assert evaluate(env_id, "careful", 18, content=fresh, out=out).metrics["score"] == 1
    assert {json.loads(line)["content"] for line in out.read_text().splitlines()} == {private.fingerprint}
    results = score(out, content=fresh)
    assert (results.metrics["score"], results.warnings) == (1, [])
    with pytest.raises(InputError, match=f"{private.fingerprint}.*--content"):
        score(out)


def test_a_pack_shares_no_name_with_the_shipped_content(fresh):
    for env_id, pool in ((QA, "coined"), (SHOP, "brands"), (ALFWORLD, "people")):
        ours, theirs = (gym.make(env_id, content=content).vocabulary.names[pool]["test"] for content in (None, fresh))
        assert set(ours).isdisjoint(theirs)


def test_the_fingerprint_follows_the_data_and_not_how_it_is_saved(fresh, pack):
    fingerprint = gym.make(ALFWORLD, content=fresh).fingerprint
    file = pack / "household/chores.yaml"
    file.write_bytes(b"\xef\xbb\xbf# mine\r\n" + file.read_bytes().replace(b"\n", b"\r\n"))
    env = gym.make(ALFWORLD, content=str(pack))
    env.reset(seed=0)
    pickled = pickle.dumps(env)
    assert pickle.loads(pickled).fingerprint == fingerprint
    edit(file, "apple", "quince")
    changed = gym.make(ALFWORLD, content=pack)
    assert changed.fingerprint != fingerprint
    assert "quince" in changed.vocabulary.things
    with pytest.raises(InputError, match="has changed"):
        pickle.loads(pickled)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("chores.yaml", "apple", "green apple", "things.0.names.train.0"),
        ("chores.yaml", "dev: [peach", "dev: [mug", "'mug' occurs twice"),
        ("chores.yaml", "rooms: [kitchen]", "rooms: [attic]", "'attic' is not one of the rooms"),
        ("chores.yaml", "lamp_rooms: [bedroom, livingroom]", "", "lamp_rooms: Field required"),
        ("chores.yaml", "closing:", "lamp_rooms: [bedroom]\nclosing:", "the key 'lamp_rooms' occurs twice"),
        ("cooking.yaml", "Kitchen:", "Galley:", "must be a Kitchen"),
        ("troubles.yaml", " Try again.", "", "say 'try again'"),
        ("troubles.yaml", "stuck:", "x: &a [1]\ny: *a\nstuck:", "aliases are not allowed"),
        pytest.param(
            "names.yaml", "people:", "x: " + "[" * 50 + "]" * 50 + "\npeople:", "nested more than", id="nesting"
        ),
        pytest.param("names.yaml", "people:", "#" * 2**21 + "\npeople:", "larger than 2 MB", id="size"),
    ],
)
def test_a_bad_pack_is_refused_by_file_and_cause(pack, file, old, new, message):
    edit(pack / "household" / file, old, new)
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        gym.make(ALFWORLD, content=pack)


def test_a_pack_must_be_there_and_is_never_overwritten(pack, tmp_path, capsys):
    with pytest.raises(InputError, match="has no folder shop"):
        gym.make(SHOP, content=tmp_path / "absent")
    with pytest.raises(SystemExit):
        main(["content", str(pack)])
    assert "is not empty" in capsys.readouterr().err
