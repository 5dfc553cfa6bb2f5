from django.conf import settings
from django.db import models


class Country(models.Model):
    code = models.CharField(primary_key=True, max_length=2)
    name = models.CharField(max_length=50)


class Customer(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    name = models.CharField(max_length=50)
    email = models.EmailField(unique=True)
    city = models.CharField(max_length=50, db_index=True)
    country = models.ForeignKey(Country, models.PROTECT)
    born = models.DateField(null=True)
    preferences = models.JSONField(default=dict)
    tokens = models.DecimalField(max_digits=30, decimal_places=18, default=0)


class Tag(models.Model):
    label = models.SlugField(primary_key=True)


class Order(models.Model):
    reference = models.UUIDField(unique=True)
    customer = models.ForeignKey(Customer, models.CASCADE)
    tags = models.ManyToManyField(Tag)
    placed = models.DateTimeField(db_index=True)
    shipped = models.DateTimeField(null=True)
    due = models.DateField()
    slot = models.TimeField()
    packing = models.DurationField()
    total = models.DecimalField(max_digits=10, decimal_places=2)
    paid = models.BooleanField(default=False)
    voucher = models.CharField(max_length=10, db_collation="utf8mb4_bin", blank=True)

    class Meta:
        get_latest_by = "placed"
