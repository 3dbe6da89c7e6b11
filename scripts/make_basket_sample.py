"""Write the made-up baskets: `python scripts/make_basket_sample.py`."""

from pathlib import Path

import numpy as np

BASKETS = 2000
# The commonest come first.
PRODUCTS = [
    "milk", "eggs", "bread", "bananas", "water", "apples", "yoghurt", "onions", "cheese",
    "chicken", "rice", "juice", "tomatoes", "potatoes", "chocolate", "tea", "carrots", "cola",
    "soap", "tissues", "butter", "coffee", "tofu", "ham", "crisps", "beer", "cereal", "noodles",
    "kimchi", "jam", "garlic", "lettuce", "pasta", "pasta sauce", "pork belly", "parmesan",
    "nappies", "baby wipes", "candles", "cake",
]  # fmt: skip
# How many shoppers run each errand, and the chance that they then buy each product.
ERRANDS = (
    (0.07, {"pasta": 0.9, "pasta sauce": 0.95, "parmesan": 0.6}),
    (0.06, {"pork belly": 0.95, "lettuce": 0.9, "garlic": 0.7}),
    (0.09, {"bread": 0.97, "butter": 0.8, "jam": 0.6}),
    (0.08, {"cereal": 1.0, "milk": 0.97}),
    (0.05, {"nappies": 0.95, "baby wipes": 0.85, "beer": 0.5}),
    (0.07, {"noodles": 0.9, "kimchi": 0.7, "eggs": 0.6}),
    (0.06, {"beer": 0.8, "crisps": 0.8}),
    (0.02, {"cake": 1.0, "candles": 0.8}),
)


def main():
    random = np.random.default_rng(1)
    held = random.random((BASKETS, len(PRODUCTS))) < np.geomspace(0.22, 0.002, len(PRODUCTS))
    for share, chances in ERRANDS:
        shoppers = random.random(BASKETS) < share
        for product, chance in chances.items():
            held[:, PRODUCTS.index(product)] |= shoppers & (random.random(BASKETS) < chance)
    empty = ~held.any(axis=1)
    held[empty, random.integers(0, 20, empty.sum())] = True
    lines = (",".join(random.permutation(np.array(PRODUCTS)[basket])) + "\n" for basket in held)
    path = Path(__file__).parents[1] / "resources" / "samples" / "baskets.csv"
    path.write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
