"""Counting the notes of a list."""


def test_a_count_stops_where_it_is_told_to(memory):
    memory.exchange.import_notes({"text": f"Note {n}"} for n in range(5))
    assert [memory.notes.count(up_to=most) for most in (None, 3, 5, 9)] == [5, 3, 5, 5]


def test_a_very_long_list_is_not_counted_to_its_end(a, memory):
    memory.exchange.import_notes({"text": f"Note {n}"} for n in range(10_002))
    assert "newest 2 of over 10,000." in a.run("list", "--limit", "2").stderr
    assert memory.notes.count() == 10_002
