from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import NAMESPACE_OID, uuid5

from django.contrib.auth.models import User
from django.core.management import BaseCommand
from django.db.models import F
from store.models import Country, Customer, Order, Tag


class Command(BaseCommand):
    help = "Inserts, updates and deletes, also where only the case of a letter changes."

    def handle(self, **options):
        Country.objects.filter(code="NZ").update(code="nz")
        Tag.objects.get(label="rush").delete()
        Customer.objects.filter(name="Bob Brown").update(email="BOB@example.com", city="PARIS")
        Customer.objects.filter(name="Dan Davis").update(tokens=Decimal("7.123456789012345678"))
        Order.objects.filter(id__in=[2, 11, 60]).delete()
        Order.objects.filter(id__range=(20, 30)).update(
            placed=F("placed") + timedelta(hours=14, microseconds=750000),
            total=F("total") + Decimal("0.01"),
            paid=True,
        )
        user = User.objects.get(username="Bob")
        user.set_password("changed")
        user.save()

        erin = Customer.objects.create(
            name="erin Evans",
            email="Erin@example.org",
            city="auckland",
            country_id="NZ",
            born=date(1990, 1, 1),
            preferences={"theme": "dark", "rank": 10},
        )
        order = erin.order_set.create(
            reference=uuid5(NAMESPACE_OID, "new"),
            placed=datetime(2024, 4, 1, tzinfo=timezone.utc),
            due=date(2024, 4, 1),
            slot=time(0, 0),
            packing=timedelta(days=2),
            total=Decimal("100.00"),
        )
        order.tags.add("gift")
