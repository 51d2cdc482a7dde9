package vouchdriver;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads and writes JSON as maps, lists, strings, longs, booleans and null. It trusts what it reads to be valid. */
final class Json {
    private static final String ESCAPE_LETTERS = "\"\\/bfnrt";
    private static final String ESCAPED_CHARACTERS = "\"\\/\b\f\n\r\t";
    private static final int HEX = 16;
    private static final int ESCAPE_DIGITS = 4;

    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** Returns a list that can be added to. */
    static List<Object> list(Object... items) {
        return new ArrayList<>(Arrays.asList(items));
    }

    /** Returns an object made of names and values in turn, which can be added to. */
    static Map<String, Object> object(Object... pairs) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            object.put((String) pairs[i], pairs[i + 1]);
        }
        return object;
    }

    /** Returns a parsed value as a list, which is empty if the value was left out. */
    @SuppressWarnings("unchecked")
    static List<Object> asList(Object value) {
        return value == null ? List.of() : (List<Object>) value;
    }

    /** Returns a parsed value as an object, which is empty if the value was left out. */
    @SuppressWarnings("unchecked")
    static Map<String, Object> asObject(Object value) {
        return value == null ? Map.of() : (Map<String, Object>) value;
    }

    static int asInt(Object value) {
        return Math.toIntExact((Long) value);
    }

    static Object parse(String line) {
        return new Json(line).readValue();
    }

    private Object readValue() {
        if (accept('"')) {
            return readString();
        }
        if (accept('[')) {
            return readList();
        }
        if (accept('{')) {
            return readObject();
        }
        return readWord();
    }

    /** Moves past white space, and then past a character if that comes next. */
    private boolean accept(char expected) {
        while (text.charAt(at) <= ' ') {
            at++;
        }
        if (text.charAt(at) != expected) {
            return false;
        }
        at++;
        return true;
    }

    private List<Object> readList() {
        List<Object> items = new ArrayList<>();
        while (!accept(']')) {
            items.add(readValue());
            accept(',');
        }
        return items;
    }

    private Map<String, Object> readObject() {
        Map<String, Object> object = new LinkedHashMap<>();
        while (!accept('}')) {
            String name = (String) readValue();
            accept(':');
            object.put(name, readValue());
            accept(',');
        }
        return object;
    }

    private Object readWord() {
        int start = at;
        while (text.charAt(at) == '-' || Character.isLetterOrDigit(text.charAt(at))) {
            at++;
        }
        String word = text.substring(start, at);
        switch (word) {
            case "null":
                return null;
            case "true":
            case "false":
                return Boolean.valueOf(word);
            default:
                return Long.valueOf(word);
        }
    }

    private String readString() {
        StringBuilder out = new StringBuilder();
        for (char c = readChar(); c != '"'; c = readChar()) {
            out.append(c == '\\' ? readEscape() : c);
        }
        return out.toString();
    }

    private char readChar() {
        return text.charAt(at++);
    }

    private char readEscape() {
        char letter = readChar();
        if (letter != 'u') {
            return ESCAPED_CHARACTERS.charAt(ESCAPE_LETTERS.indexOf(letter));
        }
        at += ESCAPE_DIGITS;
        return (char) Integer.parseInt(text, at - ESCAPE_DIGITS, at, HEX);
    }

    /** Returns a value as one line of ASCII. */
    static String format(Object value) {
        StringBuilder out = new StringBuilder();
        write(out, value);
        return out.toString();
    }

    private static void write(StringBuilder out, Object value) {
        if (value instanceof String) {
            writeString(out, (String) value);
        } else if (value instanceof List) {
            writeList(out, asList(value));
        } else if (value instanceof Map) {
            writeObject(out, asObject(value));
        } else {
            out.append(value);
        }
    }

    private static void writeString(StringBuilder out, String text) {
        out.append('"');
        for (char c : text.toCharArray()) {
            if (isPrintable(c) && c != '"' && c != '\\') {
                out.append(c);
            } else {
                out.append(unicodeEscape(c));
            }
        }
        out.append('"');
    }

    static boolean isPrintable(char c) {
        return ' ' <= c && c <= '~';
    }

    /** Returns the escape for a character, which is the same in JSON and in Java. */
    static String unicodeEscape(char c) {
        String digits = Integer.toHexString(c);
        return "\\u" + "0".repeat(ESCAPE_DIGITS - digits.length()) + digits;
    }

    private static void writeList(StringBuilder out, List<Object> items) {
        String separator = "";
        out.append('[');
        for (Object item : items) {
            out.append(separator);
            write(out, item);
            separator = ",";
        }
        out.append(']');
    }

    private static void writeObject(StringBuilder out, Map<String, Object> object) {
        String separator = "";
        out.append('{');
        for (Map.Entry<String, Object> entry : object.entrySet()) {
            out.append(separator);
            writeString(out, entry.getKey());
            out.append(':');
            write(out, entry.getValue());
            separator = ",";
        }
        out.append('}');
    }
}
