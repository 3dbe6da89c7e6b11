"""The fitted factors, with their pictures and facts."""

from __future__ import annotations

from typing import Any

from algorithms.contract.models import Transform
from algorithms.contract.views import View
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.methods.reduce.factors import extraction, reliability
from algorithms.methods.reduce.factors.solution import Solution
from algorithms.methods.reduce.factors.views import FactorAnalysisViews


class Factors(Solution):
    kind = "factors"
    axis = "F"

    def views(self, table: Table) -> tuple[View, ...]:
        return (*FactorAnalysisViews(self, table).all(), reliability.view(self))

    def headline(self) -> Text:
        share = self.communalities.mean()
        return Text(
            "{count:factor|factors}, {share:.1%} of the variance", count=self.count, share=share
        )

    def facts(self) -> dict[str, Any]:
        whole, scales = reliability.whole_scale(self), reliability.factor_scales(self)
        return {
            "factors": self.count,
            "kmo": self.adequacy.kmo,
            "bartlett_chi2": self.adequacy.chi2,
            "bartlett_df": self.adequacy.freedom,
            "bartlett_p": extraction.upper_tail(self.adequacy.chi2, self.adequacy.freedom),
            "eigenvalues": self.correlations.spectrum.values,
            "communalities": self.communalities,
            "loadings": self.loadings,
            "factor_correlations": self.between,
            "rows_used": self.correlations.count,
            "cronbach_alpha": whole.alpha,
            "cronbach_alpha_keyed": reliability.keyed_scale(self).alpha,
            "cronbach_alpha_if_deleted": whole.alphas_without,
            "reliability": [scale.facts() for scale in scales],
        }


class ScoreColumns(Transform):
    kind = "factor-score-columns"
    factors: Factors
    names: tuple[str, ...]

    def apply(self, table: Table) -> Table:
        scores = self.factors.coordinates(table).T
        made = [Column(name, values) for name, values in zip(self.names, scores, strict=True)]
        replaced = set(self.factors.used(table))
        return table.with_columns([*made, *(c for c in table.columns if c.name not in replaced)])

    def sources(self, name: str) -> tuple[str, ...]:
        return self.factors.correlations.names if name in self.names else (name,)
