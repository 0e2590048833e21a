"""Blackboard's Grade Center download."""

import re
from dataclasses import replace

from autograder.intake.sheet.parts import NO, Cells, Column, Sheet, person_in, titles_of
from autograder.intake.uploads import BLACKBOARD
from autograder.table import Row, Table

COLUMN = re.compile(
    r"(?P<title>.*?)\s*\[[^\[\]:：]+[:：]\s*(?P<points>\d[\d.,]*)\s*(?P<shown>[^\[\]]*?)\s*\]"
    r"(?:\s*\|\s*\w+)?"
)
POINTS = re.compile(
    r"|score|points?|puntuación|puntaje|puntos|pontuação|pontos|punteggio|punktzahl|punkte|poäng"
    r"|puan|分数|分數|得分|スコア|得点|점수",
    re.IGNORECASE,
)
PERCENT = re.compile(
    r"%|(?:percent|porcent|pourcent|prozent|procent|процент)\w*|yüzde|百分[比率数]|パーセン\w+|백분율",
    re.IGNORECASE,
)
USER = re.compile(
    r"user|usu[aá]ri|utili[sz]a|utente|benutzer|gebruiker|användar|bru[gk]er|käyttäjä|kullanıcı"
    r"|użytkownik|uživatel|pengguna|defnyddiwr|пользовател|χρήστη|مستخدم|משתמש|ผู้ใช้|用[户戶]|使用者"
    r"|ユーザ|사용자",
    re.IGNORECASE,
)


def read(table: Table, header: Row, rows: list[Row]) -> Sheet | None:
    titles = titles_of(header)
    found = {i: m for i in range(len(titles)) if (m := COLUMN.fullmatch(header[i]))}
    is_in_order = min(found, default=0) > 2 and USER.search(header[2])
    if len(titles) < 2 or not ("username" in titles or is_in_order):
        return None
    if "username" not in titles:  # another language, in the same order
        titles[:3] = "lastname", "firstname", "username"
        for i in range(3, min(found)):
            if any(row[i].casefold() in NO for row in rows):
                titles[i] = "availability"
    columns = [Column(i, header[i], m["title"], _full_marks(m)) for i, m in found.items()]
    columns += [
        Column(i, header[i], bare[1], None)
        for i in range(len(titles))
        if (bare := re.fullmatch(r"([^\[]*?)\s*\|\s*\d+", header[i]))
    ]
    listed = (person_in(Cells(row, titles)) for row in rows)
    people = [
        replace(person, lms=BLACKBOARD, user=person.login)
        for person in listed
        if person.login and not person.login.endswith("_previewuser")
    ]
    return Sheet(BLACKBOARD, table, people, columns) if columns else None


def _full_marks(column: re.Match[str]) -> str:
    """A column takes its values in the form that it shows them, which may be a school's own."""
    if POINTS.fullmatch(column["shown"]):
        # It writes no zero at the end of a fraction, so 1,000 and 1.250 are whole numbers.
        return re.sub(r"^(\d{1,3})[.,](\d\d0)$", r"\1\2", column["points"])
    return "100" if PERCENT.fullmatch(column["shown"]) else column["shown"]
