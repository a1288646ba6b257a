"""Models and results of every kind, for the tests of pictures, pages and LaTeX."""

import random
from fractions import Fraction
from functools import cache
from html.parser import HTMLParser

import exactmdp
from exactmdp import Kernel, compare, example

HOSTILE = [
    "<script>document.title='run'</script>",
    '"\'><img src="file:///absent.png" onerror="document.title=\'run\'">',
    r"$\frac{$ \end{tabular} % & # _ ^ ~ \\ [1] *",
    "line\nbreak\x00\x1b[31m\u202e 日本 é α --> ]]>",
]


def random_kernel(n, actions=2, successors=None, total=20, seed=0, label=str):
    rng = random.Random(seed)
    states = [label(f"s{s}") for s in range(n)]

    def row():
        targets = rng.sample(states, successors or n)
        cuts = [0, *sorted(rng.sample(range(1, total), len(targets) - 1)), total]
        return {x: Fraction(b - a, total) for x, a, b in zip(targets, cuts, cuts[1:])}

    table = {s: {label(f"a{a}"): row() for a in range(actions)} for s in states}
    return Kernel(table, "9/10", rewards={s: rng.randint(0, 99) for s in states})


def nudged(kernel, amount, *rows):
    """Move `amount` between the first two successors of some rows."""
    table = {s: {a: dict(kernel.row(s, a)) for a in kernel.actions[s]} for s in kernel.states}
    pairs = list(kernel.space.pairs())
    for state, action in (pairs[i] for i in rows):
        first, second = list(table[state][action])[:2]
        table[state][action][first] += amount
        table[state][action][second] -= amount
    return Kernel(table, kernel.discount)


def hostile(name):
    return HOSTILE[int(name[1:]) + (name[0] == "a") * 2 - 4]


def wordy(name):
    return f"the {name} of a model whose labels go on and on"


def paper(number, rewards):
    return compare(example(f"{number}-p"), example(f"{number}-q"), rewards)


def against_nudged(P, amount, rewards="state-action"):
    return compare(P, nudged(P, amount, 1), rewards)


def scaled(P, factor):
    return {state: factor * reward for state, reward in P.rewards.items()}


TINY = Fraction(1, 10**60)
_BUILDERS = {
    "kernel": lambda: example("taxicab"),
    "one state": lambda: Kernel({"s": {"a": [1]}}),
    "five states": lambda: random_kernel(5, 1, 2),
    "3.9": lambda: paper("3.9", "state-action"),
    "4.5": lambda: paper("4.5", "transition"),
    "5.4": lambda: paper("5.4", "all"),
    "hostile": lambda: against_nudged(random_kernel(2, label=hostile), Fraction(1, 50), "all"),
    "wedges": lambda: against_nudged(random_kernel(3, label=wordy), Fraction(1, 50), "state"),
    "tiny": lambda: against_nudged(random_kernel(6), TINY),
    "large": lambda: against_nudged(random_kernel(200, 2, 3), TINY**6, "transition"),
    "restart": lambda: compare(example("restart-p"), example("restart-q")),
    "undecided": lambda: exactmdp.Comparison(
        "state", "undecided", example("5.4-p"), example("5.4-q"), reason="the time ran out"
    ),
    "regions": lambda: exactmdp.regions(example("taxicab")),
    "many regions": lambda: exactmdp.regions(random_kernel(4)).take(5),
    "flat region": lambda: exactmdp.state_region(example("5.4-p"), {"0": "a", "1": "b"}),
    "polygon": lambda: exactmdp.identify(example("3.9-p"), dimension=True, bounds=True),
    "wordy polygon": lambda: exactmdp.identify(random_kernel(2, label=wordy)),
    "segment": lambda: exactmdp.identify(example("4.5-p"), "transition"),
    "ranges": lambda: exactmdp.identify(random_kernel(5), bounds=True),
    "identified": lambda: exactmdp.identify(example("gridworld")),
    "distance": lambda: exactmdp.distance(example("5.4-p"), example("5.4-q")),
    "grid": lambda: exactmdp.solve(example("gridworld")),
    "huge": lambda: exactmdp.solve(P := random_kernel(4, 50), scaled(P, -(10**500))),
    "profile": lambda: exactmdp.solve(random_kernel(60, 3, 2), actions_only=True),
    "sweep": lambda: exactmdp.sweep(example("taxicab")),
    "flat sweep": lambda: exactmdp.sweep(P := random_kernel(2, label=hostile), scaled(P, 0)),
}
DRAWN = list(_BUILDERS)
_BUILDERS |= {
    "witness": lambda: case("5.4")["transition"].witness,
    "reward": lambda: example("taxicab").rewards,
    "policy": lambda: case("grid").policy,
    "recovery": lambda: exactmdp.recover(example("5.4-p"), example("5.4-q")),
    "evaluation": lambda: exactmdp.evaluate(example("taxicab"), dict.fromkeys("ABC", "cruise")),
    "iteration": lambda: exactmdp.value_iteration(example("taxicab"), steps=3),
    "grouping": lambda: exactmdp.group({"$p": example("3.9-p"), "<q>": example("3.9-q")}),
    "class": lambda: case("polygon").equivalence_class,
    "breakpoint": lambda: case("sweep").breakpoints[1],
    "discounts": lambda: compare(example("3.9-p"), example("3.9-q"), all_discounts=True),
    "verification": lambda: exactmdp.verify(exactmdp.certify(case("3.9"))),
}
SHOWN = list(_BUILDERS)


@cache
def case(name):
    return _BUILDERS[name]()


class Page(HTMLParser):
    """The elements and the text of some HTML."""

    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, tag, attribute):
        return [found[attribute] for name, found in self.elements if name == tag]
