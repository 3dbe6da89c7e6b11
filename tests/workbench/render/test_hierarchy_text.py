from tests.hierarchies import chain_counts, hierarchy_of
from workbench.render.hierarchy_text import as_dot, as_outline


def test_the_outline_runs_depth_first():
    assert as_outline(hierarchy_of([2, 2, 0, 0, 0])).splitlines() == [
        "node 0 (12)",
        "+-- = 1: node 1 (9)",
        "|   +-- = 3: node 3 (4)",
        "|   +-- = 4: node 4 (5)",
        "+-- = 2: node 2 (3)",
    ]


def test_a_deep_outline_numbers_its_levels_instead_of_indenting_them():
    lines = as_outline(hierarchy_of(chain_counts(2000))).splitlines()
    assert len(lines) == 4001
    assert "[2000] " in lines[-1]
    assert max(map(len, lines)) < 300


def test_dot_keeps_users_text_as_text():
    dot = as_dot(hierarchy_of([2, 0, 0], lambda node: '맑음"]; \\N &lt;\nx'))
    assert '  n1 [label="맑음\\"]; \\\\N &amp;lt;\\nx\\n2", style="rounded,filled"];' in dot
    assert '  n0 -> n2 [label="= 2"];' in dot
