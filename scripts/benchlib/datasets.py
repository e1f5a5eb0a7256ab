"""LoCoMo and XQuAD as notes and questions. The data is read by path, and is not part of this project."""

import json
import re
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    notes: list  # lines for `amem import`
    questions: list  # pairs of a question and the refs of the notes that answer it


def _turn(turn, session, date):
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {"text": f"{turn['speaker']}: {turn['text']}{photo}", "at": date, "session": session, "ref": turn["dia_id"]}


def locomo(path):
    """One case for each conversation: a note for each turn, and the questions of categories 1 to 4."""
    for sample in json.loads(path.read_text(encoding="utf-8")):
        conversation = sample["conversation"]
        sessions = sorted((key for key in conversation if re.fullmatch(r"session_\d+", key)), key=lambda k: int(k[8:]))
        notes = [_turn(turn, key, conversation[f"{key}_date_time"]) for key in sessions for turn in conversation[key]]
        refs = {note["ref"] for note in notes}
        asked = [
            (qa["question"], refs.intersection(qa.get("evidence", ()))) for qa in sample["qa"] if qa["category"] < 5
        ]
        yield Case(sample["sample_id"], notes, [(question, evidence) for question, evidence in asked if evidence])


def xquad(path):
    """A note for each paragraph."""
    articles = json.loads(path.read_text(encoding="utf-8"))["data"]
    paragraphs = {f"p{n}": p for n, p in enumerate(p for article in articles for p in article["paragraphs"])}
    notes = [{"text": paragraph["context"], "ref": ref} for ref, paragraph in paragraphs.items()]
    questions = [(qa["question"], {ref}) for ref, paragraph in paragraphs.items() for qa in paragraph["qas"]]
    return Case(path.stem.rpartition(".")[2], notes, questions)
