package vouchdriver;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Waits until a service is ready. That it listens is not enough: an HttpServer has no handlers yet when it binds its
 * port, and Spring Boot runs the code that fills in a service's first data after that. So the main thread must also
 * have ended or come to rest.
 */
final class Startup {
    private static final long POLL_MILLIS = 3;

    /** Pauses grow to this fraction of the wait so far, so that looking takes little from a slow start. */
    private static final long WAIT_PER_PAUSE = 20;

    /** How long a main thread may stay busy once the process listens. Some never rest. */
    private static final long MAX_SETTLING_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** The native methods in which a thread waits for a connection, and counts as runnable all the same. */
    private static final Set<String> WAITING = Set.of("accept", "accept0", "socketAccept", "poll", "wait");

    private final Thread main;

    /** The ports that have been listened on, in the order in which they were seen. */
    private final List<Integer> ports = new ArrayList<>();

    Startup(Thread main) {
        this.main = main;
    }

    /** Returns the socket to send requests to. If the program never listens, this never returns. */
    Listener awaitListener() throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (true) {
            // Most main methods end once their server runs, which cuts this pause short.
            pause(Math.max(POLL_MILLIS, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) / WAIT_PER_PAUSE));
            boolean wasAtRest = !main.isAlive();
            Listener listener = findListener();
            if (listener != null && !wasAtRest) {
                awaitRest();
                listener = findListener(); // it may have opened or closed one since
            }
            if (listener != null) {
                return listener;
            }
        }
    }

    private void pause(long millis) throws InterruptedException {
        if (main.isAlive()) {
            main.join(millis);
        } else {
            Thread.sleep(millis);
        }
    }

    /** Returns the socket on the port in PORT, or else the first, or null if there is none. */
    private Listener findListener() throws IOException {
        Listener first = null;
        for (Listener listener : Listener.findAll()) {
            int port = listener.address.getPort();
            if (String.valueOf(port).equals(System.getenv("PORT"))) {
                return listener;
            }
            if (!ports.contains(port)) {
                ports.add(port);
            }
            if (first == null || ports.indexOf(port) < ports.indexOf(first.address.getPort())) {
                first = listener;
            }
        }
        return first;
    }

    private void awaitRest() throws InterruptedException {
        long start = System.nanoTime();
        while (!isAtRest() && System.nanoTime() - start < MAX_SETTLING_NANOS) {
            pause(POLL_MILLIS);
        }
    }

    private boolean isAtRest() {
        StackTraceElement[] stack = main.getStackTrace();
        if (stack.length == 0) {
            return true;
        }
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().equals("org.springframework.boot.SpringApplication")) {
                return false; // whatever it waits for is part of the start
            }
        }
        Thread.State state = main.getState();
        return state == Thread.State.WAITING
            || state == Thread.State.TIMED_WAITING
            || stack[0].isNativeMethod() && WAITING.contains(stack[0].getMethodName());
    }
}
