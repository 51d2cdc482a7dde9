package vouchdriver;

import java.nio.charset.Charset;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Currency;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** Converts the values that the host knows as strings, such as time zones, times of day and currencies. */
final class Names {
    /** What the protocol calls the offset zero, which Java calls "Z". */
    private static final String UTC = "UTC";

    /** The name of each type for the host, by the names of the classes that are declared or that implement those. */
    private static final Map<String, String> TYPES = Map.of(
        "java.time.ZoneId", "zone",
        "java.time.ZoneRegion", "zone",
        "java.util.TimeZone", "zone",
        "sun.util.calendar.ZoneInfo", "zone",
        "java.time.ZoneOffset", "ZoneOffset",
        "java.time.LocalTime", "clock",
        "java.time.YearMonth", "YearMonth",
        "java.util.Currency", "Currency",
        "java.util.Locale", "Locale");

    private Names() {}

    /** Returns the name of a class's type if its values are converted here, and otherwise null. */
    static String typeOf(Class<?> raw) {
        return Charset.class.isAssignableFrom(raw) ? "Charset" : TYPES.get(raw.getName());
    }

    /** Returns the value of a text, or null if that would be spelled otherwise. It fails if the text is not valid. */
    static Object parse(String text, Class<?> raw) {
        switch (typeOf(raw)) {
            case "zone":
                ZoneId zone = ZoneId.of(text);
                return ifSpelled(raw == TimeZone.class ? TimeZone.getTimeZone(zone) : zone, text);
            case "ZoneOffset":
                return ifSpelled(text.equals(UTC) ? ZoneOffset.UTC : ZoneOffset.of(text), text);
            case "clock":
                return LocalTime.parse(text); // it may leave out the seconds
            case "YearMonth":
                return ifSpelled(YearMonth.parse(text), text);
            case "Currency":
                return ifSpelled(Currency.getInstance(text), text);
            case "Locale":
                return ifSpelled(Locale.forLanguageTag(text), text);
            default:
                return Charset.forName(text); // each language has its own usual alias
        }
    }

    private static Object ifSpelled(Object value, String text) {
        return textOf(value).equals(text) ? value : null;
    }

    static String textOf(Object value) {
        if (value instanceof LocalTime) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
        }
        if (value instanceof Locale) {
            return ((Locale) value).toLanguageTag();
        }
        if (value instanceof TimeZone) {
            return ((TimeZone) value).getID();
        }
        return ZoneOffset.UTC.equals(value) ? UTC : value.toString();
    }

    /** Returns the factory that makes a value of its text, as source code, or null if none would make an equal one. */
    static String factoryOf(Object value) {
        String text = textOf(value);
        switch (typeOf(value.getClass())) {
            case "zone":
                return value instanceof ZoneId ? "java.time.ZoneId.of" : null;
            case "ZoneOffset":
                return text.equals(UTC) ? null : "java.time.ZoneOffset.of";
            case "clock":
                return "java.time.LocalTime.parse";
            case "YearMonth":
                return text.length() == "yyyy-mm".length() ? "java.time.YearMonth.parse" : null;
            case "Currency":
                return "java.util.Currency.getInstance";
            case "Locale":
                return Locale.forLanguageTag(text).equals(value) ? "java.util.Locale.forLanguageTag" : null;
            default:
                return "java.nio.charset.Charset.forName";
        }
    }
}
