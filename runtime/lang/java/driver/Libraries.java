package vouchdriver;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The well-known libraries that use the world. Their code has no probes, so any call into them counts.
 * Each entry is the beginning of the full names of their methods, and the first that matches decides.
 */
final class Libraries {
    private static final Map<String, List<String>> BY_KIND = new LinkedHashMap<>();

    /** The parts of those libraries that only hold data. */
    private static final List<String> INERT = List.of(
        "java.sql.Date.", "java.sql.Time.", "java.sql.Timestamp.", "com.mongodb.client.model.",
        "org.springframework.data.domain.", "org.springframework.data.util.", "io.grpc.Status.",
        "org.apache.http.client.utils.", "org.hibernate.validator.");

    /** The clients that Spring sends with in place of the platform's, if it finds one of them on the class path. */
    private static final List<String> SPRING_PREFERS = List.of(
        "org.apache.hc.client5.http.classic.HttpClient", "org.apache.http.client.HttpClient", "okhttp3.OkHttpClient",
        "org.eclipse.jetty.client.HttpClient", "reactor.netty.http.client.HttpClient");

    static {
        BY_KIND.put("database", List.of(
            "java.sql.", "javax.sql.", "java.util.prefs.", "javax.persistence.", "jakarta.persistence.",
            "org.hibernate.", "org.jooq.", "org.jdbi.", "org.apache.ibatis.", "org.mybatis.", "org.sql2o.", "io.ebean.",
            "com.j256.ormlite.", "com.querydsl.", "org.springframework.jdbc.", "org.springframework.data.",
            "org.springframework.r2dbc.", "io.r2dbc.", "com.zaxxer.hikari.", "org.apache.commons.dbcp",
            "org.apache.commons.dbutils.", "org.flywaydb.", "liquibase.", "org.postgresql.", "com.mysql.",
            "org.mariadb.", "org.sqlite.", "org.h2.", "org.duckdb.", "oracle.jdbc.", "com.microsoft.sqlserver.",
            "com.mongodb.", "redis.clients.", "io.lettuce.", "org.redisson.", "com.datastax.", "org.neo4j.",
            "com.couchbase.", "org.elasticsearch.client.", "co.elastic.clients.", "org.opensearch.client.",
            "org.rocksdb.", "org.mapdb.", "net.spy.memcached.", "com.influxdb.", "io.vertx.sqlclient."));
        BY_KIND.put("listen", List.of(
            "org.springframework.boot.SpringApplication.run", "org.springframework.boot.builder.", "spark.Spark.",
            "io.javalin.Javalin.", "org.eclipse.jetty.server.Server.", "io.undertow.Undertow.",
            "org.apache.catalina.startup.", "io.netty.bootstrap.ServerBootstrap.",
            "io.netty.bootstrap.AbstractBootstrap.bind", "io.vertx.core.http.HttpServer.",
            "io.vertx.core.net.NetServer.", "io.grpc.Server.", "io.grpc.ServerBuilder.", "io.quarkus.runtime.Quarkus.",
            "io.micronaut.runtime.Micronaut.", "io.dropwizard.Application.", "io.dropwizard.core.Application.",
            "fi.iki.elonen.NanoHTTPD.start", "reactor.netty.http.server.HttpServer.", "org.java_websocket.server."));
        BY_KIND.put("network", List.of(
            "java.rmi.Naming.", "java.rmi.registry.", "javax.naming.InitialContext.", "javax.naming.directory.Initial",
            "javax.naming.ldap.Initial", "okhttp3.OkHttpClient.new", "okhttp3.Call.", "retrofit2.", "feign.",
            "org.apache.http.client.", "org.apache.http.impl.client.", "org.apache.http.impl.nio.client.",
            "org.apache.hc.client5.", "org.apache.commons.httpclient.", "org.apache.commons.net.ftp.",
            "org.asynchttpclient.", "kong.unirest.", "com.mashape.unirest.", "org.eclipse.jetty.client.",
            "org.springframework.web.client.", "org.springframework.web.reactive.function.client.",
            "javax.ws.rs.client.", "jakarta.ws.rs.client.", "org.jsoup.Jsoup.connect", "org.jsoup.Connection.",
            "io.netty.bootstrap.Bootstrap.", "io.vertx.ext.web.client.", "io.vertx.core.http.HttpClient.",
            "reactor.netty.http.client.", "org.java_websocket.client.", "io.grpc.", "com.google.api.client.http.",
            "com.google.api.client.googleapis.", "com.google.api.services.", "com.google.cloud.",
            "com.google.firebase.", "com.amazonaws.", "software.amazon.awssdk.", "com.azure.", "com.microsoft.azure.",
            "io.minio.", "org.apache.kafka.clients.", "org.apache.kafka.streams.KafkaStreams.",
            "org.springframework.kafka.", "org.springframework.amqp.", "org.springframework.jms.",
            "org.springframework.mail.", "com.rabbitmq.", "javax.jms.", "jakarta.jms.", "org.apache.activemq.",
            "org.apache.pulsar.", "io.nats.", "org.eclipse.paho.", "org.zeromq.", "org.apache.zookeeper.",
            "javax.mail.Transport.", "javax.mail.Service.", "jakarta.mail.Transport.", "jakarta.mail.Service.",
            "org.apache.commons.mail.", "com.jcraft.jsch.", "net.schmizz.sshj.", "io.kubernetes.client.",
            "io.fabric8.kubernetes.client.", "com.github.dockerjava.", "com.stripe.", "com.twilio.", "com.sendgrid.",
            "com.slack.api.", "org.kohsuke.github.", "io.sentry."));
        BY_KIND.put("process", List.of(
            "java.awt.Desktop.", "org.apache.commons.exec.", "org.zeroturnaround.exec.", "com.zaxxer.nuprocess.",
            "org.openqa.selenium."));
        BY_KIND.put("env", List.of("io.github.cdimascio.dotenv.", "org.apache.commons.lang3.SystemUtils.getEnv"));
        BY_KIND.put("clock", List.of(
            "org.joda.time.DateTime.now", "org.joda.time.Instant.now", "org.joda.time.LocalDate.now",
            "org.joda.time.LocalDateTime.now", "org.joda.time.LocalTime.now"));
    }

    private Libraries() {}

    /** Returns the kind of use that a call is, by the full name of its method, or null if it is none. */
    static String kindOf(String method) {
        for (Map.Entry<String, List<String>> entry : BY_KIND.entrySet()) {
            if (matches(method, entry.getValue())) {
                return matches(method, INERT) ? null : entry.getKey();
            }
        }
        return null;
    }

    /** Reports whether a method is of RestTemplate or RestClient, and those use a client that the host answers. */
    static boolean isScripted(String method, Unit unit) {
        if (!method.startsWith("org.springframework.web.client.")) {
            return false;
        }
        for (String client : SPRING_PREFERS) {
            if (unit.hasClass(client)) {
                return false;
            }
        }
        return true;
    }

    private static boolean matches(String method, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (method.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
