// Notes the code's calls into packages whose effects cannot be seen at a socket. They do their work in native code,
// or put off connecting, or fail for lack of credentials before they try.
//
// The code gets such a package behind a proxy, and so too the clients and statements that it gets from that. Any call
// through one is a use. Importing the package is none, so the other functions of a module can still be compared.

import { types } from "node:util";
import { isObject, type Callee } from "./objects";
import type { Use } from "./protocol";
import { noteUse } from "./uses";

/** A name that begins with @ and has no slash stands for all the packages of that scope. */
const DATABASES = new Set(
  `node:sqlite better-sqlite3 sqlite3 sqlite libsql @libsql duckdb @duckdb pg pg-native pg-promise postgres slonik
  @neondatabase @vercel/postgres @vercel/kv @electric-sql/pglite mysql mysql2 mariadb @planetscale mssql tedious odbc
  oracledb mongodb mongoose redis @redis ioredis @upstash memcached memjs cassandra-driver neo4j-driver couchbase nano
  pouchdb level classic-level leveldown lmdb rocksdb @elastic/elasticsearch @opensearch-project @clickhouse
  @influxdata snowflake-sdk knex kysely sequelize sequelize-typescript typeorm @prisma/client drizzle-orm @mikro-orm
  objection bookshelf`.split(/\s+/),
);
const SERVICES = new Set(
  `aws-sdk @aws-sdk @google-cloud googleapis @azure firebase firebase-admin @supabase minio kafkajs node-rdkafka
  @confluentinc amqplib amqp-connection-manager bull bullmq bee-queue nats mqtt zeromq pulsar-client @grpc/grpc-js
  node-libcurl nodemailer @sendgrid stripe twilio`.split(/\s+/),
);

/** What each proxy stands for. */
const targets = new WeakMap<object, object>();
const proxies = new WeakMap<object, object>();

/** Returns the use that a call into a package is, given a specifier such as "mysql2/promise". */
export function useOfPackage(specifier: string): Use | undefined {
  const [first = "", second] = specifier.split("/");
  const name = first.startsWith("@") ? `${first}/${second}` : first;
  if (DATABASES.has(name) || DATABASES.has(first)) {
    return { kind: "database", name };
  }
  return SERVICES.has(name) || SERVICES.has(first) ? { kind: "network", name: "" } : undefined;
}

/** Returns what the code gets in place of a package's value. Data stays as it is. */
export function watched(value: unknown, use: Use): unknown {
  if (typeof value !== "function" && (!isObject(value) || isData(value))) {
    return value;
  }
  let proxy = targets.has(value) ? value : proxies.get(value);
  if (!proxy) {
    proxy = new Proxy(value, handlerFor(use));
    proxies.set(value, proxy);
    targets.set(proxy, value);
  }
  return proxy;
}

function isData(value: object): boolean {
  const tests = [Array.isArray, ArrayBuffer.isView, types.isPromise, types.isDate, types.isMap, types.isSet];
  return value instanceof Error || value instanceof RegExp || tests.some((test) => test(value));
}

/** Reports whether a result is a plain object without methods, such as a row. */
function isRecord(value: unknown): boolean {
  if (!isObject(value) || ![null, Object.prototype].includes(Object.getPrototypeOf(value))) {
    return false;
  }
  return Object.values(Object.getOwnPropertyDescriptors(value)).every((field) => typeof field.value !== "function");
}

/** Native methods and private fields work only on the object itself. */
function unwrap(value: unknown): unknown {
  return targets.get(value as object) ?? value;
}

function handlerFor(use: Use): ProxyHandler<object> {
  return {
    get(target, key, receiver) {
      const value: unknown = Reflect.get(target, key, unwrap(receiver));
      const descriptor = Reflect.getOwnPropertyDescriptor(target, key);
      // The language allows no other answer for a frozen property.
      const isFrozen = descriptor?.configurable === false && descriptor.writable === false;
      const isMachinery = typeof key === "symbol" || key === "prototype" || key in Object.prototype;
      return isFrozen || isMachinery ? value : watched(value, use);
    },
    set: (target, key, value, receiver) => Reflect.set(target, key, value, unwrap(receiver)),
    apply(target, self, args) {
      noteUse(use.kind, use.name);
      const result = Reflect.apply(target as Callee, unwrap(self), args.map(unwrap));
      return isRecord(result) ? result : watched(result, use);
    },
    construct(target, args, subclass) {
      noteUse(use.kind, use.name);
      const object = Reflect.construct(target as Callee, args.map(unwrap), unwrap(subclass) as Callee) as object;
      // An object of the project's subclass gets its own fields next, which must not go to a proxy.
      return unwrap(subclass) === target ? (watched(object, use) as object) : object;
    },
  };
}
