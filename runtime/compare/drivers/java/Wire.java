package vouchdriver;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads requests, which hold only arrays and strings, and writes replies as JSON. */
final class Wire {
    private final String text;
    private int at;

    private Wire(String text) {
        this.text = text;
    }

    static List<Object> parse(String line) {
        return list(new Wire(line).next());
    }

    @SuppressWarnings("unchecked")
    static List<Object> list(Object wire) {
        return (List<Object>) wire;
    }

    static List<Object> of(Object... parts) {
        return new ArrayList<>(Arrays.asList(parts));
    }

    /** Returns an object made of names and values in turn. */
    static Map<String, Object> object(Object... pairs) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            object.put((String) pairs[i], pairs[i + 1]);
        }
        return object;
    }

    private Object next() {
        if (text.charAt(at++) == '"') {
            return string();
        }
        List<Object> items = new ArrayList<>();
        while (text.charAt(at) != ']') {
            items.add(next());
            if (text.charAt(at) == ',') {
                at++;
            }
        }
        at++;
        return items;
    }

    private String string() {
        StringBuilder out = new StringBuilder();
        for (char c = text.charAt(at++); c != '"'; c = text.charAt(at++)) {
            if (c != '\\') {
                out.append(c);
            } else if (text.charAt(at++) == 'u') {
                out.append((char) Integer.parseInt(text.substring(at, at += 4), 16));
            } else {
                out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at - 1))));
            }
        }
        return out.toString();
    }

    static StringBuilder write(StringBuilder out, Object value) {
        if (value instanceof String) {
            out.append('"');
            for (char c : ((String) value).toCharArray()) {
                if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                    out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
                } else {
                    out.append(c);
                }
            }
            return out.append('"');
        }
        String separator = "";
        if (value instanceof List) {
            out.append('[');
            for (Object item : list(value)) {
                write(out.append(separator), item);
                separator = ",";
            }
            return out.append(']');
        }
        if (value instanceof Map) {
            out.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                write(write(out.append(separator), entry.getKey()).append(':'), entry.getValue());
                separator = ",";
            }
            return out.append('}');
        }
        return out.append(value);
    }
}
