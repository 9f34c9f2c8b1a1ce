"""What the person types into the panel, and the API's messages in the panel's words."""

from __future__ import annotations

import re

from nbmetaal.report.wording import shortened

WITHOUT_CALLS = {
    r"with set_budget\(\.\.\.\)": "in the Session tab",
    r" with audit\(n\)": "",
    r"Label on, or use search\(\).*": "Label on, or find some rows under Explore.",
    r"estimate\(\) already has": "The estimate already has",
    r", and labels\(\) lists them without a row": ", and are listed under Answers",
    r"; session\.to_bytes\(\) gives a copy now": "; the Session tab can download a copy now",
    r" Call ask\(\)[^.]*\.": "",
    r"(The model reads) (text|features)=": r"\1 ",
    r"target= has": "That makes",
    r" Give them a price in prices= to use them\.": "",
}


def typed_number(text: str) -> float:
    """A number as a person types it, with a point or a comma before its decimals.

    >>> typed_number(" 7,50 "), typed_number("0.125"), typed_number("1000")
    (7.5, 0.125, 1000.0)
    """
    text = text.strip().replace("\N{ARABIC DECIMAL SEPARATOR}", ".")
    if re.fullmatch(r"(?!0)\d{1,3}[.,]\d{3}", text):
        whole, rest = re.split("[.,]", text)
        small = f"{float(f'{whole}.{rest}'):.2f}"
        raise ValueError(f"“{text}” can be read in two ways, so nothing changed. Type {whole}{rest} or {small}.")
    if not re.fullmatch(r"\d{1,12}([.,]\d*)?|[.,]\d+", text):
        raise ValueError(f"“{shortened(text, 30)}” is not a number such as 12 or 7.50, so nothing changed.")
    return float(text.replace(",", "."))


def plainly(message: str) -> str:
    """A message of the API for one who has only the panel.

    >>> plainly("It covers only 3. Raise it with set_budget(...) first.")
    'It covers only 3. Raise it in the Session tab first.'
    """
    for call, words in WITHOUT_CALLS.items():
        message = re.sub(call, words, message)
    return message


def explained(error: BaseException) -> str:
    expected = isinstance(error, ValueError | OSError)
    return shortened(plainly(str(error)) if expected else f"{type(error).__name__}: {error}", 2000)
