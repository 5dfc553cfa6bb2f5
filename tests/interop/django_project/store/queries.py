"""What a site might ask. Each query gives rows of plain values, in an order that it fixes."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, F, Max, Min, OuterRef, Subquery, Sum, Window
from django.db.models.functions import Rank, TruncDate, TruncHour, TruncMonth, TruncTime

from store.models import Country, Customer, Order, Tag

MOMENT = datetime(2024, 1, 5, 10, 20, 30, tzinfo=timezone.utc)
TOKYO = timezone(timedelta(hours=9))

orders = Order.objects.order_by("id")
customers = Customer.objects.order_by("id")


def ids(rows, **conditions):
    return rows.filter(**conditions).values_list("pk", flat=True)


def counts(rows, group):
    return rows.annotate(by=group).values_list("by").annotate(Count("pk")).order_by("by")


def logins():
    for name in "alice", "ALICE", "bob", "nobody":
        for password in "secret", "changed":
            if user := authenticate(username=name, password=password):
                yield name, password, user.username, user.date_joined


def pages():
    for page in Paginator(Order.objects.order_by("customer__city", "-placed"), 25):
        yield [order.id for order in page]


def pages_by_key():
    page = Order.objects.order_by("placed")[:7]
    for _ in range(4):
        yield [order.id for order in page]
        page = Order.objects.filter(placed__gt=page[6].placed).order_by("placed")[:7]


def newest_order_of_each_customer():
    newest = Order.objects.filter(customer=OuterRef("pk")).order_by("-placed").values("placed")
    return customers.annotate(newest=Subquery(newest[:1])).values_list("id", "newest")


QUERIES = {
    "every order": lambda: orders.values(),
    "every customer": lambda: customers.values("name", "email", "country", "born", "preferences"),
    "every user": lambda: User.objects.order_by("id").values(),
    "every country": lambda: Country.objects.order_by("code").values(),
    # Dates and times
    "datetime exact": lambda: ids(orders, placed=MOMENT),
    "datetime exact, microseconds": lambda: ids(orders, placed=MOMENT.replace(microsecond=250000)),
    "datetime exact, other zone": lambda: ids(orders, placed=MOMENT.astimezone(TOKYO)),
    "datetime in": lambda: ids(orders, placed__in=[MOMENT, MOMENT + timedelta(hours=5)]),
    "datetime range": lambda: ids(orders, placed__range=(MOMENT, MOMENT + timedelta(hours=5))),
    "datetime gte": lambda: ids(orders, placed__gte=MOMENT + timedelta(hours=1)),
    "datetime lte": lambda: ids(orders, placed__lte=MOMENT),
    "datetime date": lambda: ids(orders, placed__date=MOMENT.date()),
    "datetime year": lambda: ids(orders, placed__year=2023),
    "datetime hour": lambda: ids(orders, placed__hour=23),
    "datetime week_day": lambda: ids(orders, placed__week_day=6),
    "datetime time": lambda: ids(orders, placed__time=MOMENT.time()),
    "datetime plus duration": lambda: ids(orders, shipped__gt=F("placed") + timedelta(hours=14)),
    "datetime minus datetime": lambda: orders.values_list("id", F("shipped") - F("placed")),
    "date exact": lambda: ids(orders, due=MOMENT.date()),
    "date range": lambda: ids(customers, born__range=(date(1985, 12, 31), date(1990, 3, 5))),
    "date equals a datetime's": lambda: ids(orders, due=TruncDate("placed")),
    "time exact": lambda: ids(orders, slot=time(10, 30)),
    "time exact, microseconds": lambda: ids(orders, slot=time(8, 30, 0, 500000)),
    "time lte": lambda: ids(orders, slot__lte=time(10, 30)),
    "time hour": lambda: ids(orders, slot__hour=12),
    "duration gt": lambda: ids(orders, packing__gt=timedelta(hours=12)),
    "TruncMonth": lambda: counts(orders, TruncMonth("placed")),
    "TruncDate": lambda: counts(orders, TruncDate("placed")),
    "TruncHour": lambda: counts(orders, TruncHour("placed")),
    "TruncTime": lambda: counts(orders, TruncTime("placed")),
    "dates": lambda: Order.objects.dates("due", "week"),
    "datetimes": lambda: Order.objects.datetimes("placed", "day", order="DESC"),
    "latest and earliest": lambda: [Order.objects.latest().id, Order.objects.earliest().id],
    "order by datetime with nulls": lambda: ids(Order.objects.order_by("-shipped", "id")),
    # Letter case
    "email exact": lambda: ids(customers, email="alice@example.COM"),
    "text in": lambda: ids(customers, city__in=["BERLIN", "london"]),
    "text gte": lambda: ids(customers, city__gte="london"),
    "text icontains": lambda: ids(customers, email__icontains="EXAMPLE.ORG"),
    "text with a binary collation": lambda: ids(orders, voucher="save"),
    "primary key exact": lambda: Country.objects.filter(pk="De").values_list(),
    "order by text": lambda: ids(Customer.objects.order_by("city", "id")),
    # Which spelling stands for a group is left open on both databases.
    "distinct": lambda: sorted(
        city.lower() for city in Customer.objects.values_list("city", flat=True).distinct()
    ),
    "count distinct": lambda: customers.aggregate(n=Count("city", distinct=True)).values(),
    "min and max of text": lambda: customers.aggregate(Min("email"), Max("email")).values(),
    "join": lambda: ids(orders, customer__country__name="germany"),
    "reverse join": lambda: (
        Country.objects.order_by("name").annotate(n=Count("customer")).values_list("name", "n")
    ),
    "select_related": lambda: [
        (order.id, order.customer.email, order.customer.country.name)
        for order in orders.select_related("customer__country")
    ],
    "many-to-many": lambda: ids(orders, tags="gift"),
    "many-to-many counts": lambda: (
        Tag.objects.order_by("label").annotate(n=Count("order")).values_list("label", "n")
    ),
    # Numbers and JSON
    "decimal exact": lambda: ids(orders, total=Decimal("8.33")),
    "decimal range and boolean": lambda: ids(orders, total__range=(9, 50), paid=False),
    "long decimal gt": lambda: ids(customers, tokens__gt=Decimal("8.5")),
    "order by long decimal": lambda: ids(Customer.objects.order_by("tokens", "id")),
    "aggregates": lambda: orders.aggregate(
        Sum("total"), Max("total"), Min("placed"), Max("due"), Min("slot"), Sum("packing")
    ).values(),
    "revenue by country": lambda: (
        Order.objects.values_list("customer__country__name")
        .annotate(revenue=Sum("total"))
        .order_by("-revenue")
    ),
    "window": lambda: orders.values_list(
        "id", Window(Rank(), partition_by="customer__city", order_by="-total")
    ),
    "subquery": newest_order_of_each_customer,
    "JSON key": lambda: ids(customers, preferences__theme="dark", preferences__rank__gte=2),
    "JSON nested key": lambda: ids(customers, preferences__mail__weekly=True),
    "JSON has_key": lambda: ids(customers, preferences__has_key="mail"),
    # What Django builds on the ORM
    "authenticate": logins,
    "permissions": lambda: sorted(User.objects.get(username="dan").get_all_permissions()),
    "pages": pages,
    "pages by key": pages_by_key,
}
