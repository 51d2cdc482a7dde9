package vouchdriver;

import java.util.Map;
import java.util.TreeMap;

/**
 * Changes to the text of a file. They add and remove no line ends, so every line keeps its number.
 *
 * <p>Text that is put around a range goes outside whatever was put there before, so inner ranges must come first.
 */
final class Edits {
    private final String source;
    private final TreeMap<Integer, Edit> byOffset = new TreeMap<>();

    /** What happens at one offset, in the order of these fields. */
    private static final class Edit {
        /** Ends the ranges that end here. */
        String closing = "";

        /** How many characters of the source are dropped. */
        int dropped;

        /** Begins the ranges that begin here. */
        String opening = "";
    }

    Edits(String source) {
        this.source = source;
    }

    private Edit at(int offset) {
        byOffset.putIfAbsent(offset, new Edit());
        return byOffset.get(offset);
    }

    /** Inserts text that belongs to what follows an offset. */
    void open(int offset, String text) {
        Edit edit = at(offset);
        edit.opening = text + edit.opening;
    }

    /** Inserts text that belongs to what precedes an offset. */
    void close(int offset, String text) {
        at(offset).closing += text;
    }

    /** Replaces what stands between two operands. */
    void replace(int start, int end, String text) {
        close(start, withLineEnds(start, end, text));
        at(start).dropped = end - start;
    }

    /** Replaces a tree that has no edits in it. Text may still be put around it. */
    void substitute(int start, int end, String text) {
        open(start, withLineEnds(start, end, text));
        at(start).dropped = end - start;
    }

    /** Returns a text, followed by the line ends of the range that it replaces. */
    private String withLineEnds(int start, int end, String text) {
        StringBuilder replacement = new StringBuilder(text);
        for (char c : source.substring(start, end).toCharArray()) {
            if (c == '\n' || c == '\r') {
                replacement.append(c);
            }
        }
        return replacement.toString();
    }

    boolean isEmpty() {
        return byOffset.isEmpty();
    }

    String apply() {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (Map.Entry<Integer, Edit> entry : byOffset.entrySet()) {
            Edit edit = entry.getValue();
            text.append(source, copied, entry.getKey()).append(edit.closing).append(edit.opening);
            copied = entry.getKey() + edit.dropped;
        }
        return text.append(source, copied, source.length()).toString();
    }
}
