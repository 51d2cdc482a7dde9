package vouchdriver;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;

/** Decodes the values that hold no others. Each method returns null for a value of a kind that does not fit. */
final class Scalars {
    private static final int HEX = 16;

    private Scalars() {}

    static Object decode(Value value, Class<?> raw) {
        try {
            return convert(value, raw);
        } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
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
        String wanted = Types.scalarKind(raw);
        if (wanted == null) {
            return null;
        }
        boolean isNumber = value.is("int") || value.is("float") || value.is("char");
        switch (wanted.equals("any") ? value.kind : wanted) {
            case "bool":
                return value.is("bool") ? Boolean.valueOf(value.text()) : null;
            case "char":
                return toCharacter(value);
            case "int":
                return isNumber ? toInteger(new BigDecimal(value.text()).toBigIntegerExact(), raw) : null;
            case "float":
                return isNumber ? toFloat(value.text(), raw) : null;
            case "string":
                return toText(value, raw);
            case "bytes":
                return toBytes(value);
            default:
                return toDate(parseMoment(value.text()), raw);
        }
    }

    private static Object toCharacter(Value value) {
        if (value.is("char")) {
            return (char) Integer.parseInt(value.text());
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

    private static Object toFloat(String text, Class<?> raw) {
        if (raw == BigDecimal.class) {
            return new BigDecimal(text);
        }
        if (raw == float.class || raw == Float.class) {
            return Float.valueOf(text);
        }
        return Double.valueOf(text);
    }

    private static Object toText(Value value, Class<?> raw) {
        if (!value.is("string") && !value.is("char")) {
            return null;
        }
        String text = value.is("char") ? Character.toString(Integer.parseInt(value.text())) : value.text();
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

    /** Reads a date, with or without a time and an offset. What it leaves out is midnight and UTC. */
    private static OffsetDateTime parseMoment(String text) {
        if (text.length() == "yyyy-mm-dd".length()) {
            return LocalDate.parse(text).atStartOfDay().atOffset(ZoneOffset.UTC);
        }
        if (text.matches(".*(Z|[-+]\\d\\d:\\d\\d)")) {
            return OffsetDateTime.parse(text);
        }
        return LocalDateTime.parse(text).atOffset(ZoneOffset.UTC);
    }

    private static Object toDate(OffsetDateTime moment, Class<?> raw) {
        if (raw == LocalDate.class) {
            return moment.toLocalDate();
        }
        if (raw == LocalDateTime.class) {
            return moment.toLocalDateTime();
        }
        if (raw == Instant.class) {
            return moment.toInstant();
        }
        if (raw == ZonedDateTime.class) {
            return moment.toZonedDateTime();
        }
        return raw == Date.class ? Date.from(moment.toInstant()) : moment;
    }
}
