from algorithms import catalog
from algorithms.methods.cluster.dbscan import kernels as expansion
from algorithms.methods.cluster.dbscan.method import Dbscan
from workbench import rehearsal


def test_every_listed_method_has_a_sample_to_rehearse_on():
    """Without one, the executable would ship without that method's kernels."""
    for method in catalog.methods():
        if getattr(method, "listed", True):
            (algorithm,) = rehearsal._defaults(method)
            assert next(rehearsal._fitting_samples(algorithm), None), method.kind


def test_a_rehearsal_reports_a_fault_and_goes_on(monkeypatch):
    broken, sound = catalog.method("zero-r"), catalog.method("impute")
    fit, fitted = sound.fit, []
    monkeypatch.setattr(catalog, "methods", lambda role=None: (broken, sound))
    monkeypatch.setattr(broken, "fit", lambda self, table: 1 / 0)
    monkeypatch.setattr(sound, "fit", lambda self, table: fitted.append(table) or fit(self, table))
    faults = rehearsal.rehearse()
    assert faults and all("ZeroDivisionError" in fault for fault in faults)
    assert fitted


def test_the_large_table_reaches_the_search_that_only_it_needs(monkeypatch):
    search, calls = expansion.any_within, []
    monkeypatch.setattr(catalog, "methods", lambda role=None: (Dbscan,))
    monkeypatch.setattr(expansion, "any_within", lambda *given: calls.append(1) or search(*given))
    assert not rehearsal.rehearse() and calls


def test_every_variant_to_rehearse_is_valid():
    variants = [variant for method in catalog.methods() for variant in rehearsal._variants(method)]
    assert any(variant.kind == "hmm" and variant.transitions for variant in variants)
