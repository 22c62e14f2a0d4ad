"""Messages, and their catalogue."""

from string import Formatter

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from tests.support import ROOT
from woeflow._utils.messages import CATALOGUES, Message, joined, listed, say


def fields(text):
    return {part[1:3] for part in Formatter().parse(text) if part[1]}


def test_every_message_in_the_code_has_a_translation_with_the_same_fields():
    found = extract_from_dir(ROOT / "woeflow", keywords={"say": None, "code": None}, directory_filter=lambda _: True)
    said = {code for _, _, code, _, _ in found}
    with (CATALOGUES / "zh.po").open("rb") as file:
        chinese = {entry.id: entry.string for entry in read_po(file) if entry.id}
    assert set(chinese) == said, "Run `make messages`, and translate what is new."
    assert [code for code, own in chinese.items() if not own or fields(own) != fields(code)] == []


def test_messages_within_messages_are_translated():
    label = say("{first} or {second}", first="Missing", second=say("Missing"))
    assert (str(label), label.worded("zh")) == ("Missing or Missing", "Missing 或 缺失")
    assert listed(["a", "b", "c"], 2).worded("zh") == "a、b及其他 1 个"


@given(st.lists(st.text(min_size=1)), st.integers(0, 10**9))
def test_users_text_comes_through_storage_and_translation_unchanged(texts, count):
    adapter = TypeAdapter(Message)
    message = joined([*texts, say("{count:,} rare categories", count=count)], "|")
    stored = adapter.validate_json(adapter.dump_json(message))
    assert stored.worded("zh") == "|".join([*texts, f"{count:,} 个稀有类别"])


def test_nothing_joined_is_nothing_in_any_language():
    assert joined([]).worded("zh") == ""
