"""The actions' advice, which names commands, in words for someone who has only the page."""

import re

COMMAND = re.compile(r"(\b[Rr]un )?`descent (?!grade --)(term \w+|exam \w+|\w+)[^`]*`")
CONTROLS = {
    "collect": "Collect",
    "grade": "Grade",
    "mark": "Mark",
    "report": "Class report",
    "exam add": "Write their paper",
    "term category": "Syllabus” on “Term",
    "term discard": "Discard” on “Students",
    "term due": "Due dates” on “Term",
    "term extend": "Give an extension” on “Students",
    "term accept": "Needs you” on “Class",
    "term late": "Late work” on “Term",
    "term link": "Needs you” on “Class",
    "term new": "The next term” on “Term",
    "term time": "Set a hand-in time” on “Students",
    "term timezone": "Time zone” on “Term",
    "term weights": "Syllabus” on “Term",
}
"""The heading or button that does a command's work."""
PHRASES = {
    r"Run `descent collect (\S+)` on it": r"Collect it for \1",
    r"^descent term due \S+ TIME$": "Set one under “Hand out”.",
    r"Run `descent mark`, or leave .*": "Mark what is left, and return again.",
    r"`descent term extend`, `time` or `discard`": "their extension, hand-in time or “Discard”",
    r"`descent term excuse`, or `descent term extend ... none`": "“Excuse” or “Do not excuse”",
    r"add --anyway": "use --anyway",
    r"--anyway": "“Do it anyway”",
    r" with --(column|out-of)(; the file has .*(?=\.$))?": " below",
    r"give (its worksheet|it) with --gradebook": r"drop \1 under “Collect”",
    r"export without --gradebook": "return it with a plain CSV file",
    r", or give --output another name|, and --as-corrected does not": "",
}


def advice(told: object) -> str:
    """What an action said. A command that has no place on the page stays as it is."""

    def control(match: re.Match[str]) -> str:
        verb = {"Run ": "Use ", "run ": "use "}.get(match[1], "")
        return f"{verb}“{CONTROLS[match[2]]}”" if match[2] in CONTROLS else match[0]

    text = str(told)
    for phrase, words in PHRASES.items():
        text = re.sub(phrase, words, text)
    return COMMAND.sub(control, text)
