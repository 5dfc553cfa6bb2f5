import pickle
from pathlib import Path

from django.core.management import BaseCommand
from store import differences, queries

SETS = {
    "queries": queries.QUERIES,
    "differences": differences.QUERIES,
    "workarounds": differences.WORKAROUNDS,
}


def answer(query):
    """The rows, or the error as text, so that one failure hides no other."""
    try:
        return list(query())
    except Exception as error:
        return repr(error)


class Command(BaseCommand):
    help = "Runs a set of queries, and pickles their answers by name."

    def add_arguments(self, parser):
        parser.add_argument("set", choices=SETS)
        parser.add_argument("file", type=Path)

    def handle(self, **options):
        answers = {name: answer(query) for name, query in SETS[options["set"]].items()}
        options["file"].write_bytes(pickle.dumps(answers))
