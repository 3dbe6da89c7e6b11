"""From a table of text to a model, by clicks."""


def test_a_table_of_text_is_offered_words_and_then_runs(namu):
    namu.open("sample:reviews-ko")
    namu.go("classify")
    namu.press("Text to words")
    assert namu.context.dataset.steps[0].tokens == "characters"
    assert namu.run("multinomial-bayes").evaluation.scores.accuracy > 0.8
    assert namu.grids(namu.view("model"))
