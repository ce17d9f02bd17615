"""Prints the made-up table that the manual calls people.csv."""

import random


def people_csv() -> str:
    draw = random.Random(1)
    lines = ["age,hours,sex,job,income"]
    for _ in range(2000):
        sex = draw.choice("FM")
        age = min(90, 17 + int(draw.gammavariate(3, 7)))
        hours = min(99, max(1, round(draw.gauss(43 if sex == "M" else 35, 10))))
        weights = [2, 4, 1, 2, 4] if sex == "M" else [4, 1, 4, 3, 2]
        job = draw.choices(["clerk", "driver", "nurse", "teacher", "engineer"], weights)[0]
        rich = age + hours + 15 * (job == "engineer") + draw.gauss(0, 12) > 92
        lines.append(f"{age},{hours},{sex},{job},{'high' if rich else 'low'}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(people_csv(), end="")
