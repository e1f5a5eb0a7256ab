"""Search by meaning, with the real model."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from amem.errors import AmemError
from amem.knowledge.search.semantic import service
from tests.support.imports import imported, packages
from tests.support.permissions import read_only
from tests.support.world import Machine, files_holding, texts

REQUIRED = os.environ.get("AMEM_TEST_REQUIRE_ALL") == "1"
MODEL = "Xenova/all-MiniLM-L6-v2"
LIBRARIES = {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}
LOGIN = "Users authenticate with OAuth tokens and passwords"
OTHERS = ["The invoice table is partitioned by month", "Images are resized to thumbnails on upload"]
QUESTION = "how do people log in"


@pytest.fixture(scope="session")
def downloaded(tmp_path_factory):
    """A machine on which `amem reindex` has fetched the model."""
    machine = Machine(tmp_path_factory.mktemp("model"))
    machine.add(LOGIN)
    machine.run("config", "set", "recall.semantic", "true")
    machine.run("config", "set", "recall.model", MODEL)
    result = machine.run("--json", "reindex", code=None)
    if result.returncode:
        (pytest.fail if REQUIRED else pytest.skip)(f"the model cannot be had: {result.stderr[-400:]}")
    assert json.loads(result.stdout)["rows"]  # and no progress bar
    return machine


@pytest.fixture
def folder(downloaded):
    return json.loads((downloaded.home / "models.json").read_text())[MODEL]


@pytest.fixture
def memory(memory, folder):
    for text in (LOGIN, *OTHERS):
        memory.notes.add(text)
    memory.config.set("recall.semantic", True)
    memory.config.set("recall.model", folder)
    return memory


@pytest.fixture
def embedded(monkeypatch, folder):
    """The texts that the model is given."""
    from amem.knowledge.search.semantic.encoder import Encoder

    seen, note = [], Encoder.note
    monkeypatch.setattr(Encoder, "note", lambda self, text: seen.append(text) or note(self, text))
    return seen


def test_a_hub_model_is_searched_without_the_hub_client(downloaded):
    assert texts(downloaded.json("search", QUESTION)) == [LOGIN]
    assert packages(imported(downloaded, "search", QUESTION)) & LIBRARIES == LIBRARIES - {"huggingface_hub"}


def test_writes_briefs_and_hooks_never_load_the_model(a, memory):
    event = json.dumps({"cwd": str(a.cwd), "session_id": "s", "prompt": "why are OAuth tokens used to authenticate"})
    for command in (("note", "add", "Use uv"), ("brief",), ("hook", "prompt"), ("hook", "session-start")):
        shutil.rmtree(a.home / "briefs", ignore_errors=True)
        assert not packages(imported(a, *command, stdin=event)) & LIBRARIES


def test_a_note_is_found_by_meaning_within_the_filters(memory):
    [hit] = memory.recall.search(QUESTION)
    assert (hit.text, hit.explain) == (LOGIN, {"meaning": hit.score})
    assert memory.recall.search(QUESTION, kind="fail") == []
    memory.notes.forget(hit.id)
    assert memory.recall.search(QUESTION) == []


@pytest.mark.parametrize("question", ["recipe for lemon cake", "рецепт лимонного пирога", "", "?", "\udcff"])
def test_an_unrelated_question_finds_nothing(memory, question):
    memory.notes.add("Миграции запускаются вручную после обновления")
    assert memory.recall.search(question) == []


def test_a_name_that_most_notes_have_does_not_decide_the_meaning(memory):
    memory.exchange.import_notes([{"text": f"Zanzibar has {number} shards"} for number in range(30)])
    by_meaning = [hit.text for hit in memory.recall.search(f"{QUESTION} to Zanzibar") if "meaning" in hit.explain]
    assert by_meaning == [LOGIN]


def test_the_end_of_a_long_note_is_found(memory):
    ending = "Our puppy and kitten visit the veterinarian for vaccines. " * 12
    long = memory.notes.add("The compiler caches object files between builds. " * 80 + ending)
    assert [hit.id for hit in memory.recall.search("immunization of pets by an animal doctor")] == [long.id]


def test_search_embeds_a_few_notes_and_reindex_the_rest_once(a, memory, embedded, monkeypatch):
    monkeypatch.setattr(service, "PASSAGES_AT_ONCE", 2)
    memory.recall.search(QUESTION)
    assert embedded == OTHERS[::-1]
    assert "1 note by words only. `amem reindex`" in a.notices[-1]
    memory.upkeep.reindex()
    memory.upkeep.reindex()
    assert texts(memory.recall.search(QUESTION)) == [LOGIN]
    assert len(embedded) == 3


def test_the_model_is_loaded_once_and_each_has_its_own_vectors(a, memory, folder, embedded, tmp_path):
    for _ in range(2):
        memory.recall.search(QUESTION)
    encoder = memory.recall._semantic._encoder
    memory.recall.search(QUESTION)
    assert memory.recall._semantic._encoder is encoder
    for model in (shutil.copytree(folder, tmp_path / "copy"), folder):
        memory.config.set("recall.model", str(model))
        assert texts(memory.recall.search(QUESTION)) == [LOGIN]
    assert (len(embedded), len(os.listdir(a.home / "vectors"))) == (6, 2)


@pytest.mark.parametrize("damage", ["file", "entries"])
def test_damaged_vectors_are_made_again(a, memory, embedded, damage):
    memory.upkeep.reindex()
    [path] = (a.home / "vectors").iterdir()
    if damage == "file":
        path.write_bytes(b"junk" * 2000)
    else:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE vectors SET data = 'junk'")
    for _ in range(2):
        assert texts(memory.recall.search(QUESTION)) == [LOGIN]
    assert len(embedded) == 6


def test_processes_fill_the_cache_together(a, memory, embedded):
    with ThreadPoolExecutor() as pool:
        assert [*pool.map(lambda _: texts(a.json("search", QUESTION)), range(3))] == [[LOGIN]] * 3
    memory.recall.search(QUESTION)
    assert embedded == []


@pytest.mark.parametrize("filled", [False, True])
def test_a_read_only_home_is_searched_by_meaning(a, memory, filled):
    if filled:
        memory.upkeep.reindex()
    memory.notes.add("Use uv")
    memory.close()
    with read_only(a) as options:
        assert texts(a.json("search", QUESTION, **options)) == [LOGIN]


def test_a_purge_leaves_no_vector(a, memory):
    [hit] = memory.recall.search(QUESTION)
    assert files_holding(a.home / "vectors", hit.id)
    memory.upkeep.purge(hit.id, confirmed=True)
    assert memory.recall.search(QUESTION) == []
    assert not files_holding(a.home / "vectors", hit.id)


def test_a_folder_without_a_usable_model_is_named(a, memory, tmp_path):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("junk")
    for model, code in ((tmp_path, "bad_model"), (tmp_path / "absent", "no_model")):
        memory.config.set("recall.model", str(model))
        assert texts(memory.recall.search("OAuth")) == [LOGIN]
        assert f"{model}" in a.notices[-1]
        with pytest.raises(AmemError) as raised:
            memory.upkeep.reindex()
        assert raised.value.code == code


def test_search_does_not_download_a_missing_model(a, folder):
    a.add(LOGIN)
    a.run("config", "set", "recall.semantic", "true")
    result = a.run("search", "OAuth")
    assert LOGIN in result.stdout
    assert "words only" in result.stderr and "`amem reindex` downloads" in result.stderr
    assert "could not be downloaded" in a.run("reindex", env={"HF_HUB_OFFLINE": "1"}, code=1).stderr


def test_without_the_extra_search_uses_words_and_says_so(a):
    a.add(LOGIN)
    a.run("config", "set", "recall.semantic", "true")
    script = f"import sys; sys.modules.update(dict.fromkeys({LIBRARIES})); from amem.entry import main; main()"
    for command, code in ((["search", "OAuth"], 0), (["reindex"], 1)):
        arguments = [sys.executable, "-c", script, *command]
        result = subprocess.run(arguments, cwd=a.cwd, env=a.env, capture_output=True, text=True)
        assert (result.returncode, LOGIN in result.stdout) == (code, not code)
        assert 'pip install ".[semantic]"' in result.stderr
