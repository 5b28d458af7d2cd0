"""Real models: how they are fetched, and the vectors that they give."""

import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import ml_dtypes
import numpy as np
import pytest
from huggingface_hub import constants
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import ise_graph as ise
from ise_graph.corpus.mentions import find_mentions
from ise_graph.meaning.encoders.choosing import BASES, choose_encoder, successor
from ise_graph.meaning.encoders.fetching import MissingFileError, UnavailableError, fetch
from ise_graph.meaning.encoders.spelling import respelled
from ise_graph.meaning.passages import inked
from ise_graph.meaning.reading import read
from ise_graph.runtime.errors import InputError, NotFoundError, StateError
from ise_graph.runtime.spreading import spreading
from ise_graph.sense.model.geometry import unit
from tests.meanings.texts import MONEY, RIVER


def vectors_of(texts, words, encoder=None, language="en"):
    mentions = find_mentions(ise.read(texts, language=language), words)
    return unit(read(mentions, choose_encoder(language, encoder)))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The English base model's first layer, as a user's own model."""
    monkeypatch.setenv("ISE_CACHE", str(tmp_path / "cache"))
    names = "config.json", "tokenizer.json", "model.safetensors"
    config, *others = (fetch(*BASES["english"][:2], name) for name in names)
    (tmp_path / config.name).write_text(json.dumps(json.loads(config.read_bytes()) | {"n_layers": 1}))
    for file in others:
        (tmp_path / file.name).symlink_to(file)
    return tmp_path


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on this machine. It gives its ``answers`` in turn, the last for ever, and notes requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(dict(self.headers))
            code, headers = server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
            self.send_response(code)
            for name, value in ({"Content-Length": "2"} | headers).items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{}")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, address = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}"
        )
        monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


FOUND = 200, {"X-Repo-Commit": "0" * 40, "ETag": "1" * 40}


def test_one_failed_request_is_tried_again(hub):
    hub.answers = [(503, {}), FOUND]
    assert fetch("some/model", None, "config.json").read_text() == "{}"


def test_without_the_hub_no_other_encoder_is_put_in_its_place(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("ISE_CACHE", str(tmp_path))
    monkeypatch.setitem(BASES, "english", BASES["english"]._replace(name="some/model"))
    hub.answers = [(503, {})]
    with pytest.raises(UnavailableError, match=r"could not be downloaded.*HF_HOME.*'corpus'"):
        vectors_of(MONEY, "bank")
    assert len(hub.asked) > 1


def test_a_run_without_the_hub_keeps_its_vectors_and_is_finished_later(hub, db, name, monkeypatch, caplog):
    hub.answers = [(503, {})]
    job = {"label": ["a", "b"] * 30, "name": name, "db": db, "samples": 1000, "language": "en"}
    with monkeypatch.context() as patch:
        patch.setitem(BASES, "english", BASES["english"]._replace(name="some/model", layers=1))
        graph = ise.run(MONEY * 6, **job)
    assert "the meanings are missing" in caplog.text
    assert len(graph.most_similar("bank")) > 0
    assert graph.stored_meanings().empty
    assert "bank" in set(ise.run(MONEY * 6, encoder="corpus", **job).stored_meanings()["word"])


def test_a_gated_model_says_how_to_get_it(hub):
    hub.answers = [(401, {"X-Error-Code": "GatedRepo"})]
    with pytest.raises(NotFoundError, match=r"is gated.*HF_TOKEN"):
        choose_encoder("en", "some/model")


def test_a_cached_model_without_safetensors_is_known_without_the_hub(hub, tmp_path):
    (snapshot := tmp_path / "hub/models--some--model/snapshots" / ("0" * 40)).mkdir(parents=True)
    (snapshot / "pytorch_model.bin").touch()
    with pytest.raises(MissingFileError):
        fetch("some/model", "0" * 40, "model.safetensors")
    assert not hub.asked


TELEMETRY = "ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"


@pytest.mark.parametrize("given", [None, "0"])
def test_telemetry_is_off_before_any_library_is_imported_unless_the_user_chose(given):
    """A Ray worker, too, imports the package before it can run a task."""
    variables = {name: value for name, value in os.environ.items() if name not in TELEMETRY}
    script = (
        f"import os, sys, ise_graph; print(*map(os.getenv, {TELEMETRY}), "
        "bool({'onnxruntime', 'huggingface_hub'} & {*sys.modules}))"
    )
    variables |= dict.fromkeys(TELEMETRY, given) if given else {}
    printed = subprocess.check_output([sys.executable, "-c", script], env=variables, text=True)
    assert printed.split() == [given or "1", given or "1", "False"]


def test_a_vector_is_the_same_in_any_batch_and_on_a_cluster(tmp_path, folder, monkeypatch):
    class Cluster:
        used = False

        def map(self, function, pieces):
            self.used = True
            return map(function, pieces)

    with spreading(cluster := Cluster()):
        together = vectors_of(MONEY + RIVER, "bank", folder)
    assert cluster.used
    monkeypatch.setenv("ISE_CACHE", str(tmp_path / "another"))
    assert np.array_equal(together, [vectors_of([text], "bank", folder)[0] for text in MONEY + RIVER])


def test_an_emoji_that_touches_a_word_changes_nothing():
    plain, marked = vectors_of([MONEY[1], MONEY[1].replace("bank", "bank😀")], "bank")
    assert plain @ marked > 0.999


def test_a_word_that_the_model_has_no_letters_for_has_no_vector():
    texts = ["ធនាគារ បាន បិទ ហើយ", "the ធនាគារ was shut for the day"]
    assert not vectors_of(texts, "ធនាគារ", "english").any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "word", "texts"),
    [
        (
            "zh",
            "苹果",
            ["我每天早上都吃一个苹果。", "这棵树上的苹果又红又甜。", "苹果今天发布了新手机。"],
        ),
        ("ja", "首", ["寝違えて首が痛い。", "首にマフラーを巻いた。", "彼は会社を首になった。"]),
        (
            "de",
            "Bank",
            [
                "Die Bank gab ihm einen Kredit.",
                "Sein Geld liegt bei der Bank.",
                "Sie saß im Park auf der Bank.",
            ],
        ),
        ("km", "ធនាគារ", ["ធនាគារ ផ្តល់ ប្រាក់កម្ចី", "ធនាគារ ផ្តល់ ឥណទាន", "ខ្ញុំ ដើរ កាត់ មុខ ធនាគារ"]),
    ],
)
def test_the_multilingual_encoder_reads_the_word_itself_in_any_script(language, word, texts):
    if language in ("zh", "ja", "km"):
        pytest.importorskip("icu4py")
    one, same, other = vectors_of(texts, word, language=language)
    assert one @ same > max(one @ other, same @ other)


def test_a_folder_is_an_encoder_until_its_model_or_its_tokenizer_changes(folder):
    assert vectors_of(RIVER, "river", folder).any(axis=1).tolist() == [True] * 3
    encoder = choose_encoder("en", folder)
    assert successor(encoder) == encoder
    text = (folder / "tokenizer.json").read_text(encoding="utf-8")
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer.json").write_text(text.replace('"river"', '"rivet2"'), encoding="utf-8")
    with pytest.raises(StateError, match="has changed"):
        successor(encoder)


def in_bfloat16(name, tensor):
    return tensor.astype(ml_dtypes.bfloat16)


def with_dead_dimensions(name, tensor):
    """As all-MiniLM-L6-v2 has them."""
    if "output_layer_norm" in name:
        tensor[:2] = 0, 1e-7
    return tensor


@pytest.mark.parametrize("changed", [in_bfloat16, with_dead_dimensions])
def test_weights_as_models_have_them_are_read(folder, changed):
    before, file = vectors_of(RIVER, "bank", folder), folder / "model.safetensors"
    tensors = {
        name: own for name, own in load_file(file).items() if "layer." not in name or "layer.0" in name
    }
    file.unlink()
    save_file({name: changed(name, own) for name, own in tensors.items()}, file)
    assert np.sum(before * vectors_of(RIVER, "bank", folder), axis=1).min() > 0.98


@pytest.mark.slow
def test_an_untaught_model_parts_plain_homonyms():
    labeled = ise.recognize(ise.read(MONEY + RIVER, label=["all"] * len(MONEY + RIVER), language="en"))
    found = ise.concordance(labeled, "bank", encoder="{}@{}".format(*BASES["english"]))
    assert found["meaning"].tolist() == [1] * len(MONEY) + [2] * len(RIVER)


def test_damaged_weights_are_named(folder):
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_text("version https://git-lfs")
    with pytest.raises(InputError, match="damaged"):
        choose_encoder("en", folder)


def test_a_bad_name_never_falls_back(tmp_path):
    for name, cause in [
        (tmp_path, "no config.json"),
        (tmp_path / "x", "not a folder"),
        ("a b", "no encoder"),
    ]:
        with pytest.raises(NotFoundError, match=cause):
            choose_encoder("en", name)
    with pytest.raises(InputError, match="encoder must be"):
        choose_encoder("en", 3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["english", "multilingual"])
def test_eight_bits_agree_with_transformers(name):
    pytest.importorskip("transformers")
    words = ["credit card", "bank", "otter", "willows"]
    light, full = (vectors_of(MONEY + RIVER, words, prefix + name) for prefix in ("", "transformers:"))
    cosines = np.sum(light * full, axis=1)
    assert cosines.min() > 0.9
    assert cosines.mean() > 0.97


@pytest.mark.parametrize(
    ("word", "texts"),
    [
        ("künftig", ["Das Werk soll künftig Autos bauen.", "Künftig soll das Werk Autos bauen."]),
        ("künftig", ["Das Werk soll künftig Autos bauen.", "Das Werk soll KÜNFTIG Autos bauen."]),
        ("firmen", ["Viele Firmen zahlen kaum Steuern.", "Viele Tech-Firmen zahlen kaum Steuern."]),
        ("hoffnung", ["Er hat noch Hoffnung auf den Sieg.", "Er hat noch „Hoffnung“ auf den Sieg."]),
    ],
)
def test_a_word_reads_alike_whatever_its_case_and_the_mark_before_it(word, texts):
    usual, other = vectors_of(texts, word, language="de")
    assert usual @ other > 0.8


@given(st.text("aßİǅŉ AÉẞ-.„'字"))
def test_respelling_keeps_every_letter_in_its_place(passage):
    new = respelled(passage, choose_encoder("de").model.tokenizer)
    assert inked(new)[-1] == inked(passage)[-1]
