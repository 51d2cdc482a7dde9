package vouchdriver;

import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** An HttpClient that the host answers. It has no threads and sets up no TLS, so it costs a start nothing. */
final class ScriptedClient extends HttpClient {
    private final HttpClients settings;

    ScriptedClient(HttpClients settings) {
        this.settings = settings;
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler)
            throws IOException, InterruptedException {
        try {
            return sendAsync(request, handler).get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException) {
                throw (IOException) e.getCause();
            }
            throw new IOException(e.getCause().getMessage(), e.getCause());
        }
    }

    /** The host has the request before this returns, so that it sees requests in the order of the calls. */
    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        try {
            byte[] body = RequestBody.of(request);
            Reply reply = Reply.to(request.method(), request.uri().toASCIIString(), request.headers().map(), body);
            return new ScriptedResponse<T>(request, reply).read(handler);
        } catch (IOException e) {
            // The platform's future fails in a later stage, so the code's handlers find the error wrapped.
            return CompletableFuture.failedFuture(new CompletionException(e));
        } catch (CompletionException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request, HttpResponse.BodyHandler<T> handler, HttpResponse.PushPromiseHandler<T> pushes) {
        return sendAsync(request, handler);
    }

    /** A WebSocket is not scripted. Opening one is a use of the network. */
    @Override
    public WebSocket.Builder newWebSocketBuilder() {
        return HttpClient.newHttpClient().newWebSocketBuilder();
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return Optional.ofNullable(settings.cookieHandler);
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return Optional.ofNullable(settings.connectTimeout);
    }

    @Override
    public Optional<Executor> executor() {
        return Optional.ofNullable(settings.executor);
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return Optional.ofNullable(settings.proxy);
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return Optional.ofNullable(settings.authenticator);
    }

    @Override
    public Redirect followRedirects() {
        return settings.redirect;
    }

    @Override
    public Version version() {
        return settings.version;
    }

    @Override
    public SSLParameters sslParameters() {
        return settings.sslParameters == null ? sslContext().getDefaultSSLParameters() : settings.sslParameters;
    }

    @Override
    public SSLContext sslContext() {
        try {
            return settings.sslContext == null ? SSLContext.getDefault() : settings.sslContext;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
