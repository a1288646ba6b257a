"""Every class that can be shown names modules that exist, and they register its presenters."""

import pkgutil
from importlib import import_module

import pytest

import exactmdp
from exactmdp.certificates.presenter import claims
from exactmdp.display import PACKAGES, Displayable, presenter_modules
from exactmdp.render.plots import draw
from exactmdp.render.presenters import describe, document


def _descendants(kind):
    for child in kind.__subclasses__():
        if child.__module__.startswith("exactmdp."):
            yield child
            yield from _descendants(child)


def _shown():
    skipped = ("exactmdp.render", "exactmdp.proofs", "exactmdp.cli")
    for module in pkgutil.walk_packages(exactmdp.__path__, "exactmdp."):
        if not module.name.startswith(skipped) and not module.name.endswith("__main__"):
            import_module(module.name)
    # A base that only holds shared fields names no view, and its subclasses do.
    found = _descendants(Displayable)
    return [k for k in found if presenter_modules(k, "view") or not k.__subclasses__()]


@pytest.mark.parametrize("kind", _shown(), ids=lambda kind: kind.__name__)
def test_what_a_class_declares_is_registered(kind):
    assert presenter_modules(kind, "view")
    assert describe.handles(kind)
    assert document.handles(kind)
    assert claims.handles(kind) == bool(presenter_modules(kind, "certificate"))
    assert draw.handles(kind) == bool(presenter_modules(kind, "plot"))
    for role in PACKAGES:
        for module in presenter_modules(kind, role):
            import_module(module)


def test_a_users_subclass_is_shown_like_its_base():
    class Mine(exactmdp.Kernel):
        pass

    rows = {"s": {"a": {"s": 1}}}
    assert str(Mine(rows, discount="1/2")) == str(exactmdp.Kernel(rows, discount="1/2"))
