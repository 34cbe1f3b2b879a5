"""Lets Griffe, which reads the sources for the Python API reference, see all of `_native.pyi`."""

from typing import Any

import griffe


class Stubs(griffe.Extension):
    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        # A stub's overloads have no implementation after them, so Griffe would list none of those methods.
        for name, overloads in list(cls.overloads.items()):
            if overloads:
                first = overloads[0]
                method = griffe.Function(name, lineno=first.lineno, endlineno=first.endlineno)
                method.docstring, method.overloads = first.docstring, overloads
                cls.set_member(name, method)
        # Native classes are built by `__new__`, and only `__init__` is shown as a class's signature.
        if isinstance(new := cls.members.get("__new__"), griffe.Function):
            cls.set_member("__init__", griffe.Function("__init__", parameters=new.parameters))
