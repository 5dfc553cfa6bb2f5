"""A MySQL tap made of nothing but singer-sdk's SQL classes."""

from singer_sdk import typing
from singer_sdk.sql import SQLConnector, SQLStream, SQLTap


class Stream(SQLStream):
    connector_class = SQLConnector


class Tap(SQLTap):
    name = "tap-sdk"
    default_stream_class = Stream
    exclude_schemas = ("information_schema",)
    config_jsonschema = typing.PropertiesList(
        typing.Property("sqlalchemy_url", typing.StringType)
    ).to_dict()


if __name__ == "__main__":
    Tap.cli()
