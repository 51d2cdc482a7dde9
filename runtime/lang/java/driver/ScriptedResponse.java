package vouchdriver;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLSession;

/** The host's reply as the response of a {@link ScriptedClient}. */
final class ScriptedResponse<T> implements HttpResponse<T>, HttpResponse.ResponseInfo {
    private final HttpRequest request;
    private final Reply reply;
    private T body;

    ScriptedResponse(HttpRequest request, Reply reply) {
        this.request = request;
        this.reply = reply;
    }

    /** Has the code's handler make the body, and gives this response once it has. */
    CompletableFuture<HttpResponse<T>> read(BodyHandler<T> handler) {
        BodySubscriber<T> subscriber = handler.apply(this);
        subscriber.onSubscribe(new Delivery(subscriber));
        return subscriber.getBody().toCompletableFuture().thenApply(made -> {
            body = made;
            return this;
        });
    }

    /** Gives a subscriber the whole body when it first asks for any. */
    private final class Delivery implements Flow.Subscription {
        private final BodySubscriber<T> subscriber;
        private final AtomicBoolean isOver = new AtomicBoolean();

        Delivery(BodySubscriber<T> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public void request(long count) {
            if (isOver.getAndSet(true)) {
                return;
            }
            if (reply.body.length > 0 && !request.method().equals("HEAD")) {
                subscriber.onNext(List.of(ByteBuffer.wrap(reply.body)));
            }
            subscriber.onComplete();
        }

        @Override
        public void cancel() {
            isOver.set(true);
        }
    }

    @Override
    public int statusCode() {
        return reply.status;
    }

    @Override
    public HttpHeaders headers() {
        return HttpHeaders.of(reply.headers, (name, value) -> true);
    }

    @Override
    public T body() {
        return body;
    }

    @Override
    public HttpRequest request() {
        return request;
    }

    @Override
    public URI uri() {
        return request.uri();
    }

    @Override
    public HttpClient.Version version() {
        return HttpClient.Version.HTTP_1_1;
    }

    @Override
    public Optional<HttpResponse<T>> previousResponse() {
        return Optional.empty();
    }

    @Override
    public Optional<SSLSession> sslSession() {
        return Optional.empty();
    }

    @Override
    public String toString() {
        return "(" + request.method() + " " + request.uri() + ") " + reply.status;
    }
}
