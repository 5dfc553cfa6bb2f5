from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import NAMESPACE_OID, uuid5

from django.contrib.auth.models import Group, Permission, User
from django.core.management import BaseCommand
from store.models import Country, Customer, Order, Tag

START = datetime(2023, 12, 30, 10, 20, 30, tzinfo=timezone.utc)
COUNTRIES = {"DE": "Germany", "fr": "France", "GB": "United Kingdom", "NZ": "New Zealand"}
# The server takes `de` for the key `DE`, as it takes `berlin` for `Berlin`.
CUSTOMERS = [
    ("alice Adams", "Alice@Example.com", "Berlin", "DE", date(1990, 3, 5), "1.5"),
    ("Bob Brown", "bob@example.com", "berlin", "de", date(1985, 12, 31), "0"),
    ("carol de Vries", "carol_v@example.org", "Paris", "FR", None, "1234.000000000000000001"),
    ("Dan Davis", "DAN@example.org", "LONDON", "gb", date(2000, 2, 29), "20"),
    ("Zoë Young", "zoe@example.com", "London", "GB", date(1969, 7, 20), "300.25"),
    ("Émile Roux", "carole@example.org", "paris", "fr", date(1990, 11, 1), "9"),
]


def add_customers():
    for code, name in COUNTRIES.items():
        Country.objects.create(code=code, name=name)
    clerks = Group.objects.create(name="Clerks")
    clerks.permissions.set(Permission.objects.filter(codename__endswith="_order"))
    for n, (name, email, city, country, born, tokens) in enumerate(CUSTOMERS):
        joined = START - timedelta(days=100 * n)
        user = User.objects.create_user(name.split()[0], email, "secret", date_joined=joined)
        user.groups.set([clerks] if n % 2 else [])
        yield Customer.objects.create(
            user=user,
            name=name,
            email=email,
            city=city,
            country_id=country,
            born=born,
            preferences={"theme": ["dark", "light"][n % 2], "mail": {"weekly": n < 3}, "rank": n},
            tokens=Decimal(tokens),
        )


def add_orders(customers):
    for label in "Gift", "bulk", "Rush":
        Tag.objects.create(label=label)
    for n in range(60):
        # Four orders on every sixth day, half of them on a whole second.
        placed = START + timedelta(
            days=n // 4 * 6, hours=[0, 0, 5, 13][n % 4], microseconds=[0, 250000, 0, 1][n % 4]
        )
        order = Order.objects.create(
            reference=uuid5(NAMESPACE_OID, str(n)),
            customer=customers[n * n % 7 % len(customers) if n % 2 else n // 2 % len(customers)],
            placed=placed,
            shipped=placed + timedelta(hours=7 * n) if n % 3 else None,
            due=placed.date() + timedelta(days=n % 3),
            slot=time(8 + n % 5 * 2, 30, 0, 500000 if n % 7 == 0 else 0),
            packing=timedelta(minutes=17 * n, microseconds=n % 2),
            total=Decimal(n * n * 37 % 9973) / 100 + 5,
            paid=n % 5 != 0,
            voucher=["", "SAVE", "save"][n % 3],
        )
        order.tags.add(*[["Gift"], ["GIFT", "bulk"], ["rush"], [], ["BULK"]][n % 5])


class Command(BaseCommand):
    help = "Fills an empty store."

    def handle(self, **options):
        add_orders(list(add_customers()))
