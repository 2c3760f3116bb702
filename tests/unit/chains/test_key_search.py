"""The search with which other tests show that a key has not leaked must find it in every usual form."""

import base64
import json
import random

import pytest
from support import chains

(LEAF, MIDDLE), ROOT = chains.shaped("mixed")


@pytest.mark.parametrize("issued", [LEAF, ROOT], ids=["ECDSA", "RSA"])
@pytest.mark.parametrize("before", [b"", b"a", b"ab"])
def test_the_search_finds_a_key_in_any_form_and_no_other_key(issued, before):
    pem, der = issued.key_bytes(), issued.key_bytes(chains.DER)
    forms = [pem, der, der.hex().encode(), base64.b64encode(before + pem), json.dumps(pem.decode()).encode()]
    assert [chains.leaks(issued, before + form) for form in forms] == [True] * len(forms)
    assert not chains.leaks(issued, MIDDLE.key_bytes() + issued.pem)


def test_megabytes_of_other_text_do_not_match_by_chance():
    assert not chains.leaks(MIDDLE, base64.b64encode(random.Random(1).randbytes(12_000_000)))
