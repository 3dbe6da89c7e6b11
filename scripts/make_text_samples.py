"""Write the two samples of restaurant reviews. A language model wrote the phrases, and this script
shuffles them into reviews: no review is a real person's."""

import random
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "resources" / "samples"
ROWS = 200

# Each topic: its names, then what is said for it and against it.
ENGLISH = [
    (
        "the soup|the pasta|the steak|the salad|the dessert|the bread|the curry|the fish",
        "was delicious|tasted fresh|was full of flavour|was perfectly cooked|was excellent",
        "was bland|arrived cold|was far too salty|tasted stale|was not fresh|was greasy",
    ),
    (
        "the waiter|the owner|our server|the cashier",
        "was friendly|was quick and helpful|made us feel welcome|was never rude",
        "was rude|ignored us|forgot our order|was not friendly|was slow",
    ),
    (
        "the room|the terrace|our table|the place",
        "was clean|felt cosy|was quiet and bright|had a lovely view",
        "was dirty|felt cramped|was terribly noisy|smelled of old oil",
    ),
    (
        "the bill|the lunch menu|the set meal",
        "was reasonable|was good value|was cheaper than expected",
        "was overpriced|was poor value|was higher than expected",
    ),
]
ENGLISH_ASIDES = (
    "we came for lunch|I went with my family|it is near the station|we booked a table|"
    "this was my first visit|we stopped by after work|a friend chose it|it was a rainy Sunday"
)
# Korean stems take one of several endings, which is why whole words serve it less well.
KOREAN = [
    (
        "국물이|파스타가|고기가|샐러드가|후식이|반찬이|찌개가|생선이",
        "맛있었|신선했|담백했|입에 잘 맞았|푸짐했|훌륭했",
        "싱거웠|식어 있었|너무 짰|맛없었|신선하지 않았|느끼했",
    ),
    (
        "직원이|사장님이|점원이|종업원이",
        "친절했|세심했|반갑게 맞아 주었|상냥했",
        "불친절했|주문을 잊었|무뚝뚝했|불러도 오지 않았",
    ),
    (
        "매장이|자리가|실내가|가게가",
        "깨끗했|아늑했|조용했|널찍했",
        "지저분했|비좁았|시끄러웠|어수선했",
    ),
    (
        "가격이|점심 메뉴가|세트 메뉴가",
        "저렴했|합리적이었|생각보다 쌌",
        "비쌌|부담스러웠|값을 못 했",
    ),
]
KOREAN_ASIDES = (
    "점심에 들렀|가족과 함께 갔|역에서 가까웠|예약하고 갔|처음 방문했|퇴근길에 들렀|친구가 골랐"
)
KOREAN_ENDINGS = "어요|습니다|다|네요|음|고요|거든요|더라고요|죠|답니다"


def review(chance: random.Random, topics: list, asides: str, endings: str, liked: bool) -> str:
    def one(choices: str) -> str:
        return chance.choice(choices.split("|"))

    chosen = chance.sample(topics, chance.choice((1, 2, 3, 3)))
    agreeing = [True, True, chance.random() < 0.4]  # a long review may have a reservation
    parts = [
        f"{one(names)} {one(praise if liked == agrees else blame)}"
        for (names, praise, blame), agrees in zip(chosen, agreeing, strict=False)
    ]
    chance.shuffle(parts)
    return " ".join(f"{p[0].upper()}{p[1:]}{one(endings)}." for p in (one(asides), *parts))


def write(name: str, heads: tuple[str, ...], topics: list, asides: str, endings: str) -> None:
    text, target, good, bad = heads
    chance, rows = random.Random(1), {}
    while len(rows) < ROWS:
        liked = chance.random() < 0.55
        rows[review(chance, topics, asides, endings, liked)] = good if liked else bad
    lines = [
        "% Restaurant reviews, made up for Namu from model-written phrases.",
        f"@relation {name}\n",
        f"@attribute {text} string",
        f"@attribute {target} {{{good},{bad}}}\n",
        "@data",
        *(f"'{words}',{label}" for words, label in rows.items()),
    ]
    (FOLDER / f"{name}.arff").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write("reviews", ("review", "tone", "positive", "negative"), ENGLISH, ENGLISH_ASIDES, "")
    write("reviews-ko", ("후기", "평가", "긍정", "부정"), KOREAN, KOREAN_ASIDES, KOREAN_ENDINGS)
