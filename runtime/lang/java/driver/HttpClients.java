package vouchdriver;

import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.InetAddress;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** Builds a {@link ScriptedClient}. Instrumented code calls the static methods in place of those of HttpClient. */
public final class HttpClients implements HttpClient.Builder {
    CookieHandler cookieHandler;
    Duration connectTimeout;
    SSLContext sslContext;
    SSLParameters sslParameters;
    Executor executor;
    HttpClient.Redirect redirect = HttpClient.Redirect.NEVER;
    HttpClient.Version version = HttpClient.Version.HTTP_2;
    ProxySelector proxy;
    Authenticator authenticator;

    private HttpClients() {}

    public static HttpClient.Builder newBuilder() {
        return new HttpClients();
    }

    public static HttpClient newHttpClient() {
        return newBuilder().build();
    }

    /** Returns the client to send with. One of the platform's own may have come from a library, and is replaced. */
    public static HttpClient scripted(HttpClient client) {
        return client == null || Types.isOwn(client.getClass()) ? client : newHttpClient();
    }

    @Override
    public HttpClient build() {
        return new ScriptedClient(this);
    }

    @Override
    public HttpClient.Builder cookieHandler(CookieHandler value) {
        cookieHandler = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder connectTimeout(Duration value) {
        if (value.isNegative() || value.isZero()) {
            throw new IllegalArgumentException("Invalid duration: " + value);
        }
        connectTimeout = value;
        return this;
    }

    @Override
    public HttpClient.Builder sslContext(SSLContext value) {
        sslContext = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder sslParameters(SSLParameters value) {
        sslParameters = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder executor(Executor value) {
        executor = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder followRedirects(HttpClient.Redirect value) {
        redirect = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder version(HttpClient.Version value) {
        version = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder proxy(ProxySelector value) {
        proxy = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder authenticator(Authenticator value) {
        authenticator = Objects.requireNonNull(value);
        return this;
    }

    @Override
    public HttpClient.Builder priority(int value) {
        return this;
    }

    /** The interface has this method from Java 19 on. */
    public HttpClient.Builder localAddress(InetAddress value) {
        return this;
    }
}
