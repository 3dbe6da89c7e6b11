"""One click chooses the settings that a hand calculation needs."""


def test_a_tiny_table_offers_the_textbooks_settings(namu):
    namu.open("sample:weather.nominal")
    panel = namu.go("classify").panel
    assert namu.run("naive-bayes").algorithm.smoothing == 1
    namu.press("Use the textbook's settings")
    assert namu.run().algorithm.smoothing == 0 and not panel.textbook.isEnabled()
    namu.run("zero-r")
    assert not panel.textbook.isVisible()
    namu.open("sample:iris")
    namu.go("classify")
    namu.run("naive-bayes")
    assert not namu.tab.panel.textbook.isVisible()
