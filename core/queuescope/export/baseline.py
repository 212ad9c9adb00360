"""Findings that a team already knows of, so that only new ones fail a build."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Literal, Self

import msgspec

from queuescope.assemble.findings import NUMBERS
from queuescope.capture.meta import Finding
from queuescope.errors import InputError, unreadable
from queuescope.export.checked import Checked

_VARYING = re.compile(rf"(?:{NUMBERS.pattern})(?:[,.]\d+)*", NUMBERS.flags)


class _Known(msgspec.Struct, frozen=True, order=True):
    input: str
    rule: str
    message: str


class _File(msgspec.Struct):
    queuescope_baseline: Literal[1]
    findings: list[_Known]


def fingerprint(rule: str, message: str) -> str:
    """What stays the same from run to run: the rule and its message, without pointers, lines or other numbers."""
    return f"{rule}: {_VARYING.sub('#', message)}"


def write_baseline(results: Sequence[Checked], stream: BinaryIO) -> None:
    known = sorted(_Known(each.public_path, x.rule, x.message) for each in results for x in each.findings)
    stream.write(msgspec.json.format(msgspec.json.encode(_File(1, known))) + b"\n")


class Baseline:
    def __init__(self, known: Sequence[_Known]) -> None:
        self._by_input: dict[str, Counter[str]] = {}
        for each in known:
            self._by_input.setdefault(each.input, Counter())[fingerprint(each.rule, each.message)] += 1
        self._by_name: dict[str, list[str]] = {}
        for path in self._by_input:
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls(msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_File).findings)
        except OSError as error:
            raise unreadable(path, error) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a baseline that queuescope wrote: {error}") from None

    def without_known(self, checked: Checked) -> Checked:
        """Each entry excuses one finding, so a second mistake of the same kind still shows."""
        left = self._entries_for(checked.public_path)
        new: list[Finding] = []
        for finding in checked.findings:
            left[key := fingerprint(finding.rule, finding.message)] -= 1
            if left[key] < 0:
                new.append(finding)
        return replace(checked, findings=tuple(new))

    def _entries_for(self, path: str) -> Counter[str]:
        """Those of the same path or, as the baseline may come from another folder, of the only input of that name."""
        namesakes = self._by_name.get(path.rpartition("/")[2], [])
        match = namesakes[0] if len(namesakes) == 1 and _one_ends_other(namesakes[0], path) else path
        return Counter(self._by_input.get(match, ()))


def _one_ends_other(a: str, b: str) -> bool:
    return f"/{a}".endswith(f"/{b}") or f"/{b}".endswith(f"/{a}")
