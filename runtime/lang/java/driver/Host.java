package vouchdriver;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The connection to vouch, which sends requests to descriptor 3 and reads messages from descriptor 4. */
final class Host {
    /** The host's answer to each question that has been asked. */
    private static final Map<List<Object>, Integer> ANSWERS = new HashMap<>();

    private static BufferedReader requests;
    private static OutputStream messages;

    /** Whether an input is running. At other times the host would not answer a question. */
    private static boolean isListening;

    private Host() {}

    static void connect() throws IOException {
        requests = new BufferedReader(new InputStreamReader(new FileInputStream("/dev/fd/3"), StandardCharsets.UTF_8));
        messages = new FileOutputStream("/dev/fd/4");
    }

    /** Sends one message. A thread that ends the process may do so too. */
    static synchronized void send(String kind, Object content) {
        String line = Json.format(Json.object(kind, content)) + "\n";
        try {
            messages.write(line.getBytes(StandardCharsets.US_ASCII));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the host's next line, or null if it has no more. */
    static Map<String, Object> receive() {
        try {
            String line = requests.readLine();
            return line == null ? null : Json.asObject(Json.parse(line));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static synchronized void setListening(boolean value) {
        isListening = value;
    }

    /** Sends a message and returns the host's answer. The code's threads take turns, and one that is late fails. */
    static synchronized Map<String, Object> exchange(String kind, Object content) {
        if (!isListening) {
            throw new IllegalStateException("the input has ended");
        }
        send(kind, content);
        return receive();
    }

    /** Is {@link #exchange}, but returns null if no input is running. */
    static synchronized Map<String, Object> exchangeIfListening(String kind, Object content) {
        return isListening ? exchange(kind, content) : null;
    }

    /** Returns the index of the one of a class's own names that a field's name stands for, or -1. */
    static int matchField(String name, Class<?> owner, List<String> among) {
        return match("field", name, "", owner, among);
    }

    /** Returns the index of the constant that stands for a member of the other side's enum, or -1. */
    static int matchMember(String name, String theirEnum, Class<?> owner, List<String> among) {
        return match("member", name, theirEnum, owner, among);
    }

    private static synchronized int match(String kind, String name, String type, Class<?> owner, List<String> among) {
        int exact = among.indexOf(name);
        if (exact >= 0 || among.isEmpty()) {
            return exact;
        }
        List<Object> question = List.of(kind, name, type, owner, among);
        Integer answer = ANSWERS.get(question);
        if (answer == null) {
            String ownerName = owner.getSimpleName();
            Object ask = Json.object("kind", kind, "name", name, "type", type, "owner", ownerName, "among", among);
            answer = Json.asInt(exchange("ask", ask).get("index"));
            ANSWERS.put(question, answer);
        }
        return answer;
    }
}
