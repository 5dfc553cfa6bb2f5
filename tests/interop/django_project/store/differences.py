"""Queries that Django answers differently on SQLite, and how to get MariaDB's answer there."""

import sqlite3
from decimal import Decimal
from uuid import NAMESPACE_OID, UUID, uuid5

from django.db import connection
from django.db.models import Avg, TextField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Replace, Round, Upper

from store.models import Customer
from store.queries import customers, ids, orders

REFERENCE = uuid5(NAMESPACE_OID, "7")


def with_native_uuids():
    """A site would do this once, when it connects, for all its UUID fields."""
    sqlite3.register_adapter(UUID, str)
    connection.features.has_native_uuid_field = True
    return ids(orders, reference=REFERENCE)


def with_every_digit():
    digits = RawSQL("coalesce(tokens__exact, tokens)", [], TextField())
    return [Decimal(str(each)) for each in customers.values_list(digits, flat=True)]


def without_accents(field):
    return Replace(Replace(field, Value("É"), Value("E")), Value("ë"), Value("e"))


QUERIES = {
    # Django writes MariaDB's UUID type, which has dashes, but asks SQLite for 32 hex digits.
    "UUID exact": lambda: ids(orders, reference=REFERENCE),
    # NOCASE folds only A to Z. The server's collation also drops accents and trailing spaces.
    "accents": lambda: ids(customers, name="zoe young"),
    "order by accents": lambda: ids(Customer.objects.order_by("name")),
    "trailing space": lambda: ids(customers, city="Paris "),
    # NOCASE folds to lower case and the server to upper case, and `_` lies between the two.
    "order by underscore": lambda: ids(Customer.objects.order_by("email")),
    # SQLite's LIKE ignores case, whatever the column's collation.
    "contains": lambda: ids(customers, email__contains="Example"),
    # Django's SQLite backend refuses this lookup.
    "JSON contains": lambda: ids(customers, preferences__contains={"theme": "dark"}),
    # The server rounds a mean to four more places than the column has.
    "mean": lambda: orders.filter(id__lte=9).aggregate(mean=Avg("total")).values(),
    # Django reads 15 digits of a decimal from SQLite.
    "long decimal": lambda: customers.values_list("tokens", flat=True),
}

WORKAROUNDS = {
    "UUID exact": with_native_uuids,
    "accents": lambda: ids(
        customers.alias(plain=without_accents("name")), plain__iexact="zoe young"
    ),
    "order by accents": lambda: ids(Customer.objects.order_by(Upper(without_accents("name")))),
    "trailing space": lambda: ids(customers, city="Paris ".rstrip()),
    "order by underscore": lambda: ids(Customer.objects.order_by(Upper("email"))),
    "contains": lambda: ids(customers, email__regex="Example"),
    "JSON contains": lambda: ids(customers, preferences__theme="dark"),
    "mean": lambda: orders.filter(id__lte=9).aggregate(mean=Round(Avg("total"), 6)).values(),
    "long decimal": with_every_digit,
}
