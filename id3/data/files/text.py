"""Decoding a file's bytes as text, and detecting the text encoding."""

import codecs
import io
import re
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse

import chardet

from id3.data.files.source import Source
from id3.support import limits
from id3.support.errors import InputError, build_message, quote

# The "surrogateescape" error handler turns each invalid byte into one of these characters.
_INVALID_BYTE = re.compile("[\udc80-\udcff]")

# chardet mistakes a single é for these encodings, so they are used only if the user names them.
_NEVER_DETECTED = ("cp874", "tis-620", "cp1257", "cp1258")
_ENCODINGS_WITHOUT_POUND_SIGN = ("cp1250", "cp1251", "koi8-r", "koi8-u")
_SYMBOL = "[ck]?m[²³]|[€¢£¥§°±µº¼½¾×][A-Za-z]?".encode("cp1252")
_SYMBOL_OUTSIDE_A_WORD = re.compile(rb"(?<![A-Za-z\x80-\xff])(%b)(?![A-Za-z\x80-\xff])" % _SYMBOL)
# The size of the sample for chardet, chosen by judgement to keep detection quick.
_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class TextFile:
    """A file together with the encoding in which its text is read."""

    source: Source
    # Python's name for the text encoding.
    codec: str
    # A note for the user, if the encoding was detected and could be wrong.
    notes: list[str]

    @staticmethod
    def of(source: Source, encoding: str | None) -> "TextFile":
        """Return a TextFile that decodes `source` with `encoding`, which is detected if None."""
        is_detected = not encoding
        encoding = encoding or _detect_encoding(source)
        try:
            codec = codecs.lookup(encoding).name.removesuffix("-sig")
            "a".encode(codec)  # This fails for a codec that is not for text, such as base64.
        except LookupError:
            raise InputError(
                f"{quote(encoding)} is not a known text encoding. Try utf-8 or cp1252."
            ) from None
        notes: list[str] = []
        if is_detected and not codec.startswith("utf"):
            template = (
                "The file was read with the text encoding {}. If some letters look wrong, choose "
                "another encoding with {encoding}."
            )
            notes.append(build_message(template, encoding))
        return TextFile(source, codec, notes)

    @property
    def name(self) -> str:
        """The name of the file, as messages show it."""
        return self.source.name

    def lines(self, max_length: int = limits.LINE_CHARACTERS) -> Generator[str, None, None]:
        """Yield the file's lines with their line endings. Raise InputError at a line that reaches
        `max_length` characters, holds a NUL character, or is not valid in the encoding.
        """
        for number, line in enumerate(self.unchecked_lines(max_length), 1):
            if len(line) == max_length:
                raise InputError(
                    f"{self.name}, line {number} is too long. The limit is {max_length:,} "
                    "characters. Check that the file has one row on each line."
                )
            if "\0" in line:
                template = (
                    "{} holds a NUL character (a zero byte). Remove that character. If the file is "
                    "encoded as UTF-16, use {encoding} instead."
                )
                location = f"{self.name}, line {number}"
                raise InputError(build_message(template, location, encoding="utf-16-le"))
            if not line.isascii() and _INVALID_BYTE.search(line):
                raise self._wrong_encoding_error(f"{self.name}, line {number}")
            yield line

    def unchecked_lines(self, max_length: int) -> Generator[str, None, None]:
        """Yield the file's lines without checking their characters. A line that is longer than
        `max_length` characters is yielded in several pieces.
        """
        codec = "utf-8-sig" if self.codec == "utf-8" else self.codec
        with self.source.open() as stream:
            # Invalid bytes are let through, so that `lines` can report their line number.
            text = io.TextIOWrapper(stream, codec, errors="surrogateescape", newline="")
            try:
                yield from iter(partial(text.readline, max_length), "")
            except UnicodeError:
                raise self._wrong_encoding_error(self.name) from None

    def _wrong_encoding_error(self, location: str) -> InputError:
        """Return an InputError that says that the file's bytes are not valid in the chosen text
        encoding. `location` starts the message, as in "t.csv" or "t.csv, line 3".
        """
        template = (
            "{} is not valid {} text. Give the correct encoding with {encoding}, or save the file "
            "again as UTF-8."
        )
        return InputError(build_message(template, location, self.codec))


def _detect_encoding(source: Source) -> str:
    """Return the name of a file's most likely text encoding, or raise InputError if not text."""
    sample = _sample_non_ascii_lines(source)
    excluded = list(_NEVER_DETECTED)
    if "£".encode("cp1252") in _SYMBOL_OUTSIDE_A_WORD.findall(sample):
        excluded += _ENCODINGS_WITHOUT_POUND_SIGN
    # A symbol outside a word, as in £11, says nothing about the language and misleads chardet.
    encoding = chardet.detect(
        _SYMBOL_OUTSIDE_A_WORD.sub(b" ", sample),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=excluded,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{source.name} is not text, a workbook or a Parquet file, so id3 cannot read it. Save "
            "the table as CSV."
        )
    return encoding


def _sample_non_ascii_lines(source: Source) -> bytes:
    """Return a sample of a file for detecting its text encoding, as one bytes object. It holds the
    lines with non-ASCII bytes from the first 64 KB block that has any, and is empty for an ASCII
    file.
    """
    with source.open() as stream:
        blocks = iter(partial(stream.read, _SAMPLE_BYTES), b"")
        block = next(filterfalse(bytes.isascii, blocks), b"")
        block += stream.readline(_SAMPLE_BYTES)  # The block may end in the middle of a character.
    return b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
