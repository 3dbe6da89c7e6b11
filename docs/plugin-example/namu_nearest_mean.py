"""The nearest class mean: a whole learner in one file."""

from functools import partial

import numpy as np

from algorithms.plugin import (
    N_,
    WHOLE,
    Axis,
    Bars,
    Chart,
    Choice,
    Encoder,
    Floats,
    Formula,
    Fraction,
    Grid,
    Learner,
    Predictor,
    Problem,
    Question,
    Report,
    Root,
    Steps,
    Sup,
    Table,
    Text,
    View,
    joined,
    learnable_rows,
    setting,
)


class NearestMean(Learner):
    kind = "nearest-mean"
    title = N_("Nearest mean")
    about = N_("Predicts the class whose mean row is nearest.")
    suits = N_("Classes that each form one round cloud.")
    source = "Duda, Hart and Stork, Pattern Classification"

    standardise: bool = setting(
        True, N_("Standardise"), help=N_("Gives every column the same say in the distance.")
    )

    def fit(self, table: Table) -> Steps["ClassMeans"]:
        table = learnable_rows(table)
        encoder = Encoder.fit(table, "standard" if self.standardise else "none")
        if not encoder.width:
            raise Problem("No input varies, so the classes cannot be told apart.")
        points, labels = encoder.encode(table), table.y.labels
        means = np.full((len(labels), encoder.width), np.nan)
        present = np.unique(table.y.codes)
        for code, turn in zip(present, WHOLE.split(len(present)), strict=True):
            own = table.y.codes == code
            means[code] = np.average(points[own], axis=0, weights=table.weights[own])
            weight = table.weights[own].sum()
            yield turn.step(partial(explain_mean, encoder, labels[code], means[code], weight))
        model = ClassMeans(encoder=encoder, labels=labels, means=means, notices=encoder.notices)
        row = table.take(slice(1))
        yield WHOLE.step(partial(model.explain_row, row, table), ask=partial(model.ask, row))
        return model


def explain_mean(encoder: Encoder, label: str, mean: Floats, weight: float) -> Report:
    first, name = encoder.decode(mean[None])[0, 0], encoder.names[0]
    return (
        Text("The rows of {label} are averaged, column by column.", label=label),
        Formula(name, " = ", Fraction(first * weight, weight), " = ", first),
        Grid(Text("The mean"), encoder.names, encoder.decode(mean[None]), [label]),
    )


class ClassMeans(Predictor):
    """`means` has a row for each class, in the encoder's units; NaN for a class with no rows."""

    kind = "nearest-mean-model"
    encoder: Encoder
    labels: tuple[str, ...]
    means: Floats

    def distances(self, table: Table) -> Floats:
        points = self.encoder.encode(table)
        squares = [((points - mean) ** 2).sum(axis=1) for mean in self.means]
        return np.sqrt(np.column_stack(squares))

    def predict(self, table: Table) -> Floats:
        return np.eye(len(self.labels))[np.nanargmin(self.distances(table), axis=1)]

    def explain_row(self, row: Table, table: Table) -> Report:
        distances = self.distances(row)[0]
        best = int(np.nanargmin(distances))
        gaps = np.abs(self.encoder.encode(row)[0] - self.means[best])
        squares = joined(" + ", [Sup(gap, 2) for gap in gaps])
        codes = np.arange(len(self.labels))
        bars = Bars(codes.astype(float), np.nan_to_num(distances), groups=codes)
        return (
            Text("The mean of {label} is nearest to this row.", label=self.labels[best]),
            Formula(Text("distance"), " = ", Root(squares), " = ", distances[best]),
            Chart(Text("Distances"), Axis("", self.labels), Axis(Text("Distance")), [bars]),
        )

    def ask(self, row: Table) -> list[Question]:
        prompt = Text("Which class's mean is nearest to row {row}?", row=row.ids[0])
        return [Question(prompt, Choice(self.labels, int(self.predict(row).argmax())))]

    def views(self, table: Table) -> tuple[View, ...]:
        def means() -> Report:
            cells = self.encoder.decode(self.means)
            return (Grid(Text("The class means"), self.encoder.names, cells, self.labels),)

        return (View("means", Text("Means"), means),)

    def facts(self) -> dict:
        return {"means": self.encoder.decode(self.means)}
