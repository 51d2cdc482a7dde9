package vouchdriver;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.Set;

/** Converts the values that hold no others. Decoding gives null for a value of a kind that does not fit. */
final class Scalars {
    private static final int HEX = 16;

    /** The kinds that lose nothing as a string. */
    private static final Set<String> TEXTUAL = Set.of("string", "char", "decimal", "uuid", "path", "url", "regex");

    private Scalars() {}

    static Object decode(Value value, Class<?> raw) {
        try {
            return convert(value, raw);
        } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
            if (value.is("int") && e instanceof ArithmeticException) {
                throw Mismatch.outOfRange(value.text(), raw);
            }
            throw new Mismatch(value.text() + " is not a " + raw.getSimpleName());
        }
    }

    private static Object convert(Value value, Class<?> raw) {
        if (raw == char[].class && value.is("string")) {
            return value.text().toCharArray();
        }
        if (Names.typeOf(raw) != null) {
            return value.is("string") ? Names.parse(value.text(), raw) : null;
        }
        String wanted = Types.scalarKind(raw);
        if (wanted == null) {
            return null;
        }
        boolean isNumber = value.is("int") || value.is("float") || value.is("char") || value.is("decimal");
        String kind = wanted.equals("any") ? value.kind : wanted;
        switch (kind) {
            case "bool":
                return value.is("bool") ? Boolean.valueOf(value.text()) : null;
            case "char":
                return toCharacter(value);
            case "int":
                return isNumber ? toInteger(toDecimal(value.text()).toBigIntegerExact(), raw) : null;
            case "float":
                return isNumber ? toFloat(value, raw) : null;
            case "decimal":
                return isNumber || value.is("string") ? toDecimal(value.text()) : null;
            case "string":
                return toText(value, raw);
            case "bytes":
                return toBytes(value);
            case "date":
                return value.is("date") || value.is("string") ? Times.toDate(value.text(), raw) : null;
            case "duration":
                return value.is("duration") ? Times.toDuration(value.text()) : null;
            default:
                return value.is(kind) || value.is("string") ? Texts.parse(kind, value.text(), raw) : null;
        }
    }

    private static Object toCharacter(Value value) {
        if (value.is("char")) {
            int codePoint = Integer.parseInt(value.text());
            return Character.isBmpCodePoint(codePoint) ? Character.valueOf((char) codePoint) : null;
        }
        if (value.is("string") && value.text().length() == 1) {
            return value.text().charAt(0);
        }
        return null;
    }

    private static Object toInteger(BigInteger n, Class<?> raw) {
        if (raw == byte.class || raw == Byte.class) {
            return n.byteValueExact();
        }
        if (raw == short.class || raw == Short.class) {
            return n.shortValueExact();
        }
        if (raw == int.class || raw == Integer.class) {
            return n.intValueExact();
        }
        if (raw == long.class || raw == Long.class) {
            return n.longValueExact();
        }
        // A type that takes any number gets the smallest of the usual ones.
        if (raw == BigInteger.class || n.bitLength() >= Long.SIZE) {
            return n;
        }
        if (n.bitLength() >= Integer.SIZE) {
            return n.longValue();
        }
        return n.intValue();
    }

    /** Reads a numeral, or a ratio whose digits come to an end. */
    private static BigDecimal toDecimal(String text) {
        int slash = text.indexOf('/');
        if (slash < 0) {
            return new BigDecimal(text);
        }
        return new BigDecimal(text.substring(0, slash)).divide(new BigDecimal(text.substring(slash + 1)));
    }

    /** A decimal fits only if the float reads back as the same number. */
    private static Object toFloat(Value value, Class<?> raw) {
        BigDecimal exact = value.is("decimal") ? toDecimal(value.text()) : null;
        String text = exact == null ? value.text() : exact.toString();
        Number number;
        if (raw == float.class || raw == Float.class) {
            number = Float.valueOf(text);
        } else {
            number = Double.valueOf(text);
        }
        return exact == null || exact.compareTo(new BigDecimal(number.toString())) == 0 ? number : null;
    }

    private static Object toText(Value value, Class<?> raw) {
        if (!TEXTUAL.contains(value.kind)) {
            return null;
        }
        String text = value.is("char") ? Character.toString(Integer.parseInt(value.text())) : value.text();
        if (raw == StringBuffer.class) {
            return new StringBuffer(text);
        }
        return raw == StringBuilder.class ? new StringBuilder(text) : text;
    }

    private static Object toBytes(Value value) {
        String text = value.text();
        if (value.is("string")) {
            return text.getBytes(StandardCharsets.UTF_8);
        }
        if (!value.is("bytes")) {
            return null;
        }
        byte[] bytes = new byte[text.length() / 2];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) Integer.parseInt(text, 2 * i, 2 * i + 2, HEX);
        }
        return bytes;
    }

    /** Encodes a value of a kind. */
    static Object encode(String kind, Object value) {
        switch (kind) {
            case "string":
                return Json.list(kind, value instanceof CharSequence ? value.toString() : Names.textOf(value));
            case "bytes":
                return Json.list(kind, toHex((byte[]) value));
            case "char":
                return Json.list(kind, Integer.toString((Character) value));
            case "date":
                return Times.encodeDate(value);
            case "duration":
                return Times.encodeDuration(value);
            case "regex":
                return Json.list(kind, Texts.ofPattern(value));
            default:
                return Json.list(kind, value.toString());
        }
    }

    private static String toHex(byte[] bytes) {
        StringBuilder hex = new StringBuilder();
        for (byte b : bytes) {
            hex.append(Character.forDigit(Byte.toUnsignedInt(b) / HEX, HEX));
            hex.append(Character.forDigit(Byte.toUnsignedInt(b) % HEX, HEX));
        }
        return hex.toString();
    }
}
