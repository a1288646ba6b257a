"""The cases of `render.presenters`. A class names its module here with `view="..."`."""
