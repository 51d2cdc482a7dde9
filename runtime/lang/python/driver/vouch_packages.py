"""Watches well-known packages by name.

Audit events miss what compiled code does, and what a client means to do when it fails for lack of credentials.
Nor do they tell a database from any other server. Clients such as requests, httpx and aiohttp need no row here.
"""

from __future__ import annotations

import functools
import types
from typing import Any

import vouch_uses
from vouch_errors import is_project_file
from vouch_files import watch_function
from vouch_patches import after_import, observe

# By kind of use, the ways in, as `module:function` or `module:Class.method`.
# A module by itself has none that can be watched, so it counts as soon as it is loaded.
ENTRY_POINTS = {
    "database": """
        aiomysql.connection:Connection.__init__ apsw asyncmy asyncpg.connection:connect
        cassandra.cluster:Cluster.connect clickhouse_driver.client:Client.__init__ couchbase cx_Oracle dbm:open
        django.db.backends.base.base:BaseDatabaseWrapper.cursor django.db.utils:ConnectionHandler.create_connection
        duckdb ibm_db lmdb mariadb:connect mysql.connector:connect MySQLdb.connections:Connection.__init__
        neo4j:GraphDatabase.driver oracledb:connect oracledb:create_pool peewee:Database.connect
        pg8000.core:CoreConnection.__init__ plyvel psycopg.connection:Connection.connect
        psycopg.connection_async:AsyncConnection.connect psycopg2:connect pylibmc pymongo:MongoClient.__init__
        pymongo:AsyncMongoClient.__init__ pymssql:connect pymysql.connections:Connection.connect pyodbc:connect
        redis.asyncio.client:Redis.execute_command redis.client:Redis.execute_command rocksdb
        snowflake.connector.connection:SnowflakeConnection.connect sqlalchemy.engine.base:Engine.raw_connection
        sqlalchemy.orm.session:Session.connection sqlalchemy.orm.session:Session.get_bind tortoise:Tortoise.init
    """,
    "network": """
        aiobotocore.client:AioBaseClient._make_api_call azure.core.pipeline:Pipeline.run
        botocore.client:BaseClient._make_api_call botocore.session:Session.create_client
        celery.app.task:Task.apply_async celery.app.base:Celery.send_task confluent_kafka curl_cffi
        google.auth:default grpc:insecure_channel grpc:secure_channel grpc.aio:insecure_channel
        grpc.aio:secure_channel kafka.client_async:KafkaClient.__init__ kombu.connection:Connection.connect
        ldap:initialize librabbitmq pika.connection:Connection.__init__ pulsar:Client.__init__ pycares pycurl
        uvloop:Loop.__init__ zmq.sugar.socket:Socket.connect
    """,
    "listen": "grpc:server grpc.aio:server zmq.sugar.socket:Socket.bind",
    "process": "multiprocessing.process:BaseProcess.start",
    "read": """
        cv2:imread lxml.etree:parse pyarrow.csv:read_csv pyarrow.feather:read_table pyarrow.parquet:read_table
        polars:read_csv polars:read_parquet polars:scan_csv polars:scan_parquet
    """,
    "write": "cv2:imwrite h5py:File.__init__ pyarrow.parquet:ParquetWriter.__init__",
}


def watch() -> None:
    for kind, entry_points in ENTRY_POINTS.items():
        for entry_point in entry_points.split():
            module, _, path = entry_point.partition(":")
            after_import(module, functools.partial(watch_entry_point, kind, path))


def watch_entry_point(kind: str, path: str, module: types.ModuleType) -> None:
    if is_project_file(getattr(module, "__file__", None) or ""):
        return  # it only has the package's name
    package = module.__name__.partition(".")[0]
    name = package if kind == "database" else ""
    if not path:
        vouch_uses.add(kind, name)
        return
    class_name, _, function = path.rpartition(".")
    owner = getattr(module, class_name, None) if class_name else module
    if not hasattr(owner, function):
        return  # it is of another version

    def note(*_args: Any, **_keywords: Any) -> None:
        vouch_uses.note(kind, name)

    try:
        if kind in ("read", "write"):
            watch_function(owner, function, kind, position=1 if class_name else 0)
        else:
            observe(owner, function, note)
    except (AttributeError, TypeError):  # it is a class, or a method of a compiled one
        vouch_uses.add(kind, name)
