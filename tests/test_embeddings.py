"""Routing with the real embedding models, fetched from the hub."""

import json
import os

import pytest

pytestmark = pytest.mark.slow

DESCRIPTION = "Repairs corrupt PDF files (v1.7), naïvely re-indexing them"
# What `transformers` gives in 32-bit floats: granite alone for Chinese and French, both models for English.
REFERENCE = {
    "我的ＰＤＦ打不开了，能修吗？😀": 0.7492,  # noqa: RUF001
    "Can't open my 2 e-books: invoice_final.PDF is broken!": 0.6752,
    "Mon fichier est très abîmé": 0.5735,
}


def route(home, *args):
    lines = json.dumps({"query": args[0]})
    return json.loads(home.run("route", "--batch", "-", "--skills", ".agents/skills", *args[1:], stdin=lines).stdout)


def test_the_models_match_their_reference_and_find_what_words_cannot(home):
    home.skill("mender", DESCRIPTION)
    home.skill("birds", "Identifies songbirds by their plumage.")
    home.env |= {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}
    home.env |= {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    assert not route(home, "a robin")["semantic"]
    assert len(home.json("setup", "embeddings", timeout=900)["models"]) == 2

    for request, expected in REFERENCE.items():
        mender = next(skill for skill in route(home, request)["ranked"] if skill["name"] == "mender")
        similarity = next(signal["similarity"] for signal in mender["signals"] if signal["kind"] == "meaning")
        assert similarity == pytest.approx(expected, abs=0.002), request

    sparrow = "这只小鸟是麻雀还是画眉"
    assert route(home, sparrow)["shortlist"][:1] + route(home, sparrow)["selected"] == ["birds"]
    assert route(home, sparrow, "--embeddings", "off")["shortlist"] == []

    home.skill("mender", "Identifies sparrows and thrushes among small birds.")
    assert route(home, sparrow)["ranked"][0]["name"] == "mender"
