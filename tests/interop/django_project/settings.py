"""The site runs on the SQLite file in $STORE_COPY, or else on the server at $STORE_SOCKET."""

import os

import pymysql

pymysql.install_as_MySQLdb()

if "STORE_COPY" in os.environ:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": f"file:{os.environ['STORE_COPY']}?mode=ro",
    }
else:
    database = {
        "ENGINE": "django.db.backends.mysql",
        "HOST": os.environ["STORE_SOCKET"],
        "USER": "root",
        "NAME": "shop",
    }

DATABASES = {"default": database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "store"]
# The default hasher takes half a second for each password.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SECRET_KEY = "only for tests"
TIME_ZONE = "UTC"
USE_TZ = True
